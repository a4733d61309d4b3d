package io.waybill.karaf;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.osgi.framework.FrameworkUtil;

class ConfigFileTest {
  @Test
  void graceIsAsLongAsAnAttemptUnlessItIsSet() {
    assertThat(grace(Map.of())).isEqualTo("10m");
    assertThat(grace(Map.of("waybill.grace", " "))).isEqualTo("10m");
    assertThat(grace(Map.of("waybill.grace", "5s"))).isEqualTo("5s");
  }

  private static String grace(Map<String, String> file) {
    return ConfigFile.underEnvironment(FrameworkUtil.asDictionary(file)).get("waybill.grace");
  }
}
