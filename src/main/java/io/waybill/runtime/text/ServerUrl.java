package io.waybill.runtime.text;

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
  private static final String QUERY = "[\\w.-]+=[^&]*(?:&[\\w.-]*(?:=[^&]*)?)*+";
  private static final String LOGIN =
      "(?<scheme>[A-Za-z:]+)://(?:(?<user>[^:/?]*)(?::(?<password>.*?))?@)??";
  // With no host, as libpq allows, a parameter must name one.
  private static final String HOSTS =
      "(?<hosts>" + HOST + "(?:," + HOST + ")*+|(?=(?:/[^?@]*)?\\?(?:[^@]*&)?host=))";
  private static final Pattern URL =
      Pattern.compile(LOGIN + HOSTS + "(?:/(?<path>[^?@]*))?(?:\\?(?<query>" + QUERY + ")?)?");

  /** Reads the value of {@code setting}, which must start with one of {@code schemes}. */
  public static ServerUrl parse(String setting, String text, String... schemes) {
    Matcher url = URL.matcher(text.strip().replaceAll("^([\"'])(.*)\\1$", "$2"));
    if (!url.matches()
        || !List.of(schemes).contains(url.group("scheme").toLowerCase(Locale.ROOT))) {
      throw new BadInput(
          setting + " is not a URL of the form " + schemes[0] + "://USER:PASSWORD@HOST:PORT/NAME");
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
        hosts(setting, url.group("hosts").isEmpty() ? query.get("host") : url.group("hosts")),
        path == null ? "" : decode(path),
        query);
  }

  /** Reads {@code host:port,host:port}, where each port is optional. */
  public static List<Host> hosts(String setting, @Nullable String text) {
    List<Host> hosts = new ArrayList<>();
    for (String given : (text == null ? "" : text).split(",", -1)) {
      // In a parameter, libpq takes an IPv6 address without its brackets.
      String host = given.matches("[^\\[]*:.*:.*") ? "[" + given + "]" : given;
      if (!host.matches(HOST)) {
        throw new BadInput(setting + " needs a host name or an address, and takes no socket file");
      }
      int colon = host.lastIndexOf(':');
      hosts.add(
          colon > host.lastIndexOf(']')
              ? new Host(host.substring(0, colon), port(setting, host.substring(colon + 1)))
              : new Host(host, 0));
    }
    return hosts;
  }

  public static int port(String setting, String text) {
    if (!text.matches("\\d{1,5}") || Integer.parseInt(text) > 65_535) {
      throw new BadInput(setting + " needs a port that is a number up to 65535");
    }
    return Integer.parseInt(text);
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
