package io.waybill.karaf;

import io.waybill.app.Settings;
import java.util.Dictionary;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.FrameworkUtil;

/** {@code etc/io.waybill.cfg}, as Karaf hands it over. */
final class ConfigFile {
  private static final String GRACE = "waybill.grace";

  /** An attempt's default timeout: saving the file is a stop, and must not cut a job short. */
  private static final String DEFAULT_GRACE = "10m";

  private ConfigFile() {}

  /** The file's settings, each replaced by the environment's if it has one. */
  static Map<String, String> underEnvironment(@Nullable Dictionary<String, ?> file) {
    Settings environment = Settings.of(Map.of());
    Map<String, String> values = new HashMap<>();
    if (file != null) {
      FrameworkUtil.asMap(file)
          .forEach(
              (name, value) ->
                  values.put(name, environment.get(name).orElse(value.toString().strip())));
    }
    if (Settings.of(values).get(GRACE).isEmpty()) {
      values.put(GRACE, DEFAULT_GRACE);
    }
    return values;
  }
}
