package io.waybill.karaf;

import io.waybill.app.Settings;
import java.util.Dictionary;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.FrameworkUtil;

/** {@code etc/io.waybill.cfg}, as Karaf hands it over. */
final class ConfigFile {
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
    return values;
  }
}
