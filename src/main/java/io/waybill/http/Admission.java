package io.waybill.http;

import static io.waybill.ops.access.Right.SUBMIT;

import io.vertx.core.http.HttpServerRequest;
import io.waybill.function.remote.Grant;
import io.waybill.ledger.queues.Queues.Queue;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Bearer;
import io.waybill.ops.access.Right;
import io.waybill.runtime.Cache;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;

/** Decides whether a token may make a call, before any of the body is read. */
final class Admission {
  /** So that a stream of submits need not ask the ledger about its token and its queue for each. */
  private static final Duration REMEMBERED = Duration.ofSeconds(1);

  private final Operations operations;
  private final Cache<String, Bearer> bearers;
  private final Cache<String, Queue> queues;

  Admission(Operations operations) {
    this.operations = operations;
    bearers = Cache.lasting(REMEMBERED, operations.access()::identify);
    queues = Cache.lasting(REMEMBERED, operations::queue);
  }

  /**
   * It may give a token that was revoked within the last second, so {@link #admit} checks again.
   */
  Bearer identify(String secret) {
    return bearers.get(secret);
  }

  ApiCall admit(
      HttpServerRequest request,
      Endpoint endpoint,
      Bearer bearer,
      RequestBody body,
      RequestMemory memory,
      CompletableFuture<?> gone,
      Runnable checkWorthwhile) {
    Right right = endpoint.right();
    // A revoke holds at once. A submit checks its token in the transaction that stores its jobs.
    if (right != SUBMIT) {
      bearer.checkAgain();
    }
    if (right != null && !bearer.has(right)) {
      throw new Problem(403, "this token does not have the right to " + right);
    } else if (bearer.tenant() != null && !endpoint.forTenants()) {
      throw new Problem(403, "a tenant's token cannot do this");
    }
    Matcher path = endpoint.pattern().matcher(request.path());
    boolean hasQueue = path.matches() && endpoint.path().contains("{queue}");
    ApiCall call =
        new ApiCall(
            bearer,
            hasQueue ? queue(Urls.pathSegment(path.group("queue")), bearer) : null,
            endpoint.path().contains("{id}") ? Urls.pathSegment(path.group("id")) : null,
            endpoint.path().contains("{name}") ? Urls.pathSegment(path.group("name")) : null,
            Urls.query(request.query(), endpoint.parameters()),
            request.headers(),
            body,
            memory,
            gone,
            checkWorthwhile);
    call.parameter("then").ifPresent(then -> queue(then, bearer));
    // Here, so that no call about one job can forget it. A submit refuses another's id by itself.
    if (bearer.tenant() != null && call.pathId() != null && right != SUBMIT) {
      operations.jobs().checkVisible(bearer.reach(), call.queue().name(), call.id());
    }
    return call;
  }

  /** For the WebSocket of a process that runs functions. */
  Grant admitToWork(HttpServerRequest request, String secret) {
    Bearer bearer = operations.access().identify(secret);
    if (!bearer.has(Right.WORK)) {
      throw new Problem(403, "this token does not have the right to work");
    } else if (!"websocket".equalsIgnoreCase(request.getHeader("Upgrade"))) {
      throw new Problem(400, "this path is a WebSocket; a proxy must pass on its Upgrade header");
    }
    return new Grant(
        bearer.token().name(),
        bearer::reaches,
        bearer.token().models(),
        bearer.seal(),
        bearer::hasEnded);
  }

  /** Neither refusal tells of queues that the token does not reach. */
  private Queue queue(String name, Bearer bearer) {
    String quoted = "'" + Texts.oneLine(name) + "'";
    if (!bearer.reaches(name)) {
      throw new Problem(403, "this token is not for the queue " + quoted);
    }
    try {
      return queues.get(name);
    } catch (BadInput unknown) {
      throw new Problem(
          404,
          "unknown queue "
              + quoted
              + "; a queue becomes known when a route or a function first runs for it");
    }
  }
}
