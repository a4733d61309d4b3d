package io.waybill.call.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.runtime.text.BadInput;
import java.net.ProxySelector;
import java.net.URLDecoder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hc.client5.http.auth.AuthScope;
import org.apache.hc.client5.http.auth.UsernamePasswordCredentials;
import org.apache.hc.client5.http.impl.auth.BasicCredentialsProvider;
import org.apache.hc.client5.http.impl.routing.SystemDefaultRoutePlanner;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHost;
import org.apache.hc.core5.http.protocol.HttpContext;
import org.jspecify.annotations.Nullable;

/**
 * Follows {@code HTTPS_PROXY}, {@code HTTP_PROXY} and {@code NO_PROXY}, and else the JVM's proxy.
 */
final class Proxies extends SystemDefaultRoutePlanner {
  private static final Pattern PROXY =
      Pattern.compile(
          "(?:(https?)://|(?!\\w+://))(?:([^:]*)(?::(.*))?@)?([\\w.-]+|\\[[\\da-fA-F:.]+])(?::(\\d{1,5}))?/?");
  private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d+){3}|\\[?::1]?");

  final BasicCredentialsProvider logins = new BasicCredentialsProvider();
  private final Map<String, HttpHost> byScheme = new HashMap<>();
  private final List<String> exceptions;

  Proxies(Map<String, String> environment) {
    super(ProxySelector.getDefault());
    for (String scheme : List.of("http", "https")) {
      variable(environment, scheme + "_proxy")
          .ifPresent(url -> byScheme.put(scheme, read(scheme, url)));
    }
    exceptions =
        variable(environment, "no_proxy").stream()
            .flatMap(list -> Arrays.stream(list.toLowerCase(Locale.ROOT).split("[,\\s]+")))
            .map(name -> name.replaceFirst("^\\*?\\.", ""))
            .toList();
  }

  @Override
  protected @Nullable HttpHost determineProxy(HttpHost target, HttpContext context)
      throws HttpException {
    HttpHost proxy = byScheme.get(target.getSchemeName());
    if (proxy == null) {
      return super.determineProxy(target, context);
    }
    String host = target.getHostName();
    boolean direct =
        LOOPBACK.matcher(host).matches()
            || exceptions.contains("*")
            || exceptions.stream()
                .anyMatch(
                    name ->
                        ("." + host).endsWith("." + name)
                            || ("." + host + ":" + target.getPort()).endsWith("." + name)
                            || isInNetwork(host, name));
    return direct ? null : proxy;
  }

  /** For an IPv4 address and a range such as {@code 10.0.0.0/8}. */
  private static boolean isInNetwork(String host, String range) {
    String address = "\\d{1,3}(\\.\\d{1,3}){3}";
    if (!host.matches(address) || !range.matches(address + "/\\d{1,2}")) {
      return false;
    }
    String[] parts = range.split("/", -1);
    return (number(host) ^ number(parts[0])) >> (32 - Math.min(Integer.parseInt(parts[1]), 32))
        == 0;
  }

  private static long number(String address) {
    return Arrays.stream(address.split("\\."))
        .mapToLong(Long::parseLong)
        .reduce(0, (high, low) -> high << 8 | low);
  }

  private HttpHost read(String scheme, String url) {
    Matcher parts = PROXY.matcher(url);
    if (!parts.matches()) {
      throw new BadInput(
          scheme.toUpperCase(Locale.ROOT) + "_PROXY must look like http://USER:PASSWORD@HOST:PORT");
    }
    HttpHost proxy =
        new HttpHost(
            parts.group(1),
            parts.group(4),
            parts.group(5) == null ? -1 : Integer.parseInt(parts.group(5)));
    if (parts.group(2) != null) {
      logins.setCredentials(
          new AuthScope(proxy.getHostName(), proxy.getPort()),
          new UsernamePasswordCredentials(
              decode(parts.group(2)), decode(Objects.toString(parts.group(3), "")).toCharArray()));
    }
    return proxy;
  }

  private static String decode(String part) {
    return URLDecoder.decode(
        part.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
  }

  private static Optional<String> variable(Map<String, String> environment, String name) {
    return Stream.of(name, name.toUpperCase(Locale.ROOT))
        .map(spelling -> environment.getOrDefault(spelling, "").strip())
        .filter(value -> !value.isEmpty())
        .findFirst();
  }
}
