package io.waybill.call.wire;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An {@code http} or {@code https} URL with no user in it. Its host may have an underscore, as a
 * container's name does.
 *
 * @param origin the scheme, host and port, in one spelling
 * @param query empty, or with its question mark
 */
public record HttpUrl(String origin, String path, String query) {
  private static final Pattern AUTHORITY =
      Pattern.compile("([\\w.-]+|\\[[\\da-f:.]+])(?::(\\d{1,5}))?");

  public static Optional<HttpUrl> parse(String typed) {
    URI uri;
    try {
      uri = new URI(typed);
    } catch (URISyntaxException quotesTheUrl) {
      return Optional.empty();
    }
    String scheme = String.valueOf(uri.getScheme()).toLowerCase(Locale.ROOT);
    Matcher authority =
        AUTHORITY.matcher(Objects.toString(uri.getRawAuthority(), "").toLowerCase(Locale.ROOT));
    if (!scheme.matches("https?") || !authority.matches()) {
      return Optional.empty();
    }
    int usual = scheme.equals("http") ? 80 : 443;
    int port = authority.group(2) == null ? usual : Integer.parseInt(authority.group(2));
    return port > 65_535
        ? Optional.empty()
        : Optional.of(
            new HttpUrl(
                scheme + "://" + authority.group(1) + (port == usual ? "" : ":" + port),
                uri.getRawPath(),
                uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery()));
  }

  public String host() {
    return origin.replaceAll("^\\w+://\\[?|]?(:\\d+)?$", "");
  }

  public int port() {
    String last = origin.substring(origin.lastIndexOf(':') + 1);
    return last.matches("\\d+") ? Integer.parseInt(last) : origin.startsWith("https") ? 443 : 80;
  }

  public HttpUrl at(String otherPath) {
    return new HttpUrl(origin, otherPath, query);
  }

  @Override
  public String toString() {
    return origin + path + query;
  }
}
