package io.waybill.http;

import io.waybill.runtime.text.BadInput;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Where to serve HTTP. It needs no HTTP library, so it can be read where there is none.
 *
 * @param port 0 takes any free one
 * @param names the domain names that this server answers to
 */
public record Listener(String host, int port, Set<String> names) {
  /** Empty if no port is set, or if it is {@code off}. */
  public static Optional<Listener> from(Function<String, Optional<String>> settings) {
    String host = settings.apply("waybill.http.host").orElse("127.0.0.1").strip();
    Set<String> names =
        Arrays.stream((host + "," + settings.apply("waybill.http.names").orElse("")).split(","))
            .map(name -> name.strip().toLowerCase(Locale.ROOT))
            .collect(Collectors.toUnmodifiableSet());
    return settings
        .apply("waybill.http.port")
        .filter(port -> !port.strip().equals("off"))
        .map(port -> new Listener(host, port(port.strip()), names));
  }

  /** The address for a browser on this machine. */
  public String url() {
    String name = Set.of("0.0.0.0", "::").contains(host) ? "127.0.0.1" : host;
    return "http://" + (name.contains(":") ? "[" + name + "]" : name) + ":" + port;
  }

  private static int port(String text) {
    if (!text.matches("\\d{1,5}") || Integer.parseInt(text) > 65_535) {
      throw new BadInput("WAYBILL_HTTP_PORT is '" + text + "'; write a number from 0 to 65535");
    }
    return Integer.parseInt(text);
  }
}
