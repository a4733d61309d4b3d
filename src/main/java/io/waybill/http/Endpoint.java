package io.waybill.http;

import io.waybill.ops.access.Right;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One call of the API.
 *
 * @param path as in the OpenAPI document
 * @param right null if any live token will do
 * @param forTenants whether a tenant's token may make the call
 */
record Endpoint(
    String method,
    String path,
    Pattern pattern,
    @Nullable Right right,
    boolean forTenants,
    Set<String> parameters,
    Function<ApiCall, CompletableFuture<HttpReply>> handler) {

  /**
   * {@code call} is a method and a path, and perhaps {@code ?} and parameters joined by {@code &}.
   */
  static Endpoint of(String call, @Nullable Right right, Function<ApiCall, HttpReply> handler) {
    return later(call, right, handler.andThen(CompletableFuture::completedFuture));
  }

  static Endpoint later(
      String call, @Nullable Right right, Function<ApiCall, CompletableFuture<HttpReply>> handler) {
    String[] parts = call.split("[ ?]", -1);
    return new Endpoint(
        parts[0],
        parts[1],
        // An id is the rest of the path, so that its slashes need not even be escaped.
        Pattern.compile(
            parts[1]
                .replace("{queue}", "(?<queue>[^/]+)")
                .replace("{name}", "(?<name>[^/]+)")
                .replace("{id}", "(?<id>.+)"),
            Pattern.DOTALL),
        right,
        true,
        parts.length > 2 ? Set.of(parts[2].split("&")) : Set.of(),
        handler);
  }

  /** For a call that acts on every tenant's jobs, or on what a tenant may spend. */
  Endpoint notForTenants() {
    return new Endpoint(method, path, pattern, right, false, parameters, handler);
  }
}
