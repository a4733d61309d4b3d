package io.waybill.job;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * {@code scheme://user:password@host:port,host:port/path?name=value}. {@code java.net.URI} takes
 * neither several hosts nor a password as people paste it, and its errors quote the whole URL.
 */
public record ServerUrl(
    String scheme,
    @Nullable String user,
    @Nullable String password,
    List<Host> hosts,
    String path,
    Map<String, String> query) {

  /** One server; the port is 0 if the URL gave none. */
  public record Host(String name, int port) {
    public int portOr(int fallback) {
      return port == 0 ? fallback : port;
    }

    @Override
    public String toString() {
      return port == 0 ? name : name + ":" + port;
    }
  }

  private static final String HOST = "(?:[\\w.-]+|\\[[0-9A-Fa-f:.]+])(?::\\d{1,5})?";

  // A query's names hold no '@', which tells its '?' from one in a password.
  private static final String QUERY = "[\\w.-]+=[^&]*(?:&[\\w.-]*(?:=[^&]*)?)*";
  private static final String PLACE =
      "(?<hosts>"
          + HOST
          + "(?:,"
          + HOST
          + ")*)(?:/(?<path>[^?@]*))?(?:\\?(?<query>"
          + QUERY
          + ")?)?";
  private static final Pattern URL =
      Pattern.compile(
          "(?<scheme>[A-Za-z:]+)://(?:(?<user>[^:/?]*)(?::(?<password>.*?))?@)??" + PLACE);

  /** Reads the value of {@code setting}, which must start with one of {@code schemes}. */
  public static ServerUrl parse(String setting, String text, String... schemes) {
    Matcher url = URL.matcher(text.strip().replaceAll("^([\"'])(.*)\\1$", "$2"));
    if (!url.matches()
        || !List.of(schemes).contains(url.group("scheme").toLowerCase(Locale.ROOT))) {
      throw new BadInput(
          setting + " is not a URL of the form " + schemes[0] + "://USER:PASSWORD@HOST:PORT/NAME");
    }
    List<Host> hosts = new ArrayList<>();
    for (String host : url.group("hosts").split(",", -1)) {
      int colon = host.lastIndexOf(':');
      boolean hasPort = colon > host.lastIndexOf(']');
      int port = hasPort ? Integer.parseInt(host.substring(colon + 1)) : 0;
      if (port > 65_535) {
        throw new BadInput(setting + " has a port above 65535");
      }
      hosts.add(new Host(hasPort ? host.substring(0, colon) : host, port));
    }
    Map<String, String> query = new LinkedHashMap<>();
    if (url.group("query") != null) {
      for (String pair : url.group("query").split("&", -1)) {
        String[] parts = pair.split("=", 2);
        query.put(decode(parts[0]), parts.length == 2 ? decode(parts[1]) : "");
      }
    }
    String user = url.group("user");
    String password = url.group("password");
    String path = url.group("path");
    return new ServerUrl(
        url.group("scheme").toLowerCase(Locale.ROOT),
        user == null ? null : decode(user),
        password == null ? null : decode(password),
        hosts,
        path == null ? "" : decode(path),
        query);
  }

  /** A plus, and a percent sign that starts no escape, stand for themselves. */
  private static String decode(String part) {
    return URLDecoder.decode(
        part.replaceAll("%(?!\\p{XDigit}{2})", "%25").replace("+", "%2B"), UTF_8);
  }

  /** The hosts alone, so that no message can carry the password. */
  @Override
  public String toString() {
    return hosts.stream().map(Host::toString).collect(Collectors.joining(","));
  }
}
