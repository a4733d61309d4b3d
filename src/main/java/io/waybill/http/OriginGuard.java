package io.waybill.http;

import io.vertx.core.Handler;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.HostAndPort;
import io.vertx.ext.web.RoutingContext;
import io.waybill.runtime.text.Texts;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Keeps other sites from using a browser against this server. */
final class OriginGuard implements Handler<RoutingContext> {
  /** Addresses and local names, which no one on the internet can point at this machine. */
  private static final Pattern LOCAL = Pattern.compile("[\\d.]+|\\[.*]|[^.]+|.+\\.localhost");

  private final Set<String> names;

  OriginGuard(Set<String> names) {
    this.names = names;
  }

  @Override
  public void handle(RoutingContext context) {
    HostAndPort authority = context.request().authority();
    String host = authority == null ? "localhost" : authority.host().toLowerCase(Locale.ROOT);
    if (LOCAL.matcher(host).matches() || names.contains(host)) {
      context.next();
    } else {
      // DNS rebinding: to the browser, this server would be a part of that site.
      new Problem(
              421,
              "this server does not answer to '"
                  + Texts.oneLine(host)
                  + "'; if the name is yours, add it to WAYBILL_HTTP_NAMES")
          .reply()
          .send(context);
    }
  }

  /** No credential is ever sent by a browser of its own accord, so this is a second fence. */
  static void refuseOtherSites(HttpServerRequest request) {
    String site = request.getHeader("Sec-Fetch-Site");
    String origin = request.getHeader("Origin");
    boolean own =
        site != null
            ? site.equals("same-origin") || site.equals("none")
            : origin == null || isOwn(origin, request.authority());
    if (!own) {
      throw new Problem(403, "a page of another site cannot call this API");
    }
  }

  private static boolean isOwn(String origin, HostAndPort authority) {
    String port = authority.port() < 0 ? "" : ":" + authority.port();
    return origin.replaceFirst("^https?://", "").equalsIgnoreCase(authority.host() + port);
  }
}
