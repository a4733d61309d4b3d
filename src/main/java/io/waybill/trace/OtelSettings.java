package io.waybill.trace;

import java.util.Locale;
import java.util.Objects;

/** Reads OpenTelemetry's settings as its SDK would, which is not loaded to ask. */
final class OtelSettings {
  private OtelSettings() {}

  /** Empty if it is not set. */
  static String get(String name) {
    String variable = System.getenv(name.toUpperCase(Locale.ROOT).replace('.', '_'));
    return System.getProperty(name, Objects.toString(variable, "")).strip();
  }
}
