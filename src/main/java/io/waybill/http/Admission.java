package io.waybill.http;

import static io.waybill.ops.access.Right.SUBMIT;

import io.vertx.core.http.HttpServerRequest;
import io.waybill.ledger.queues.Queues.Queue;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Bearer;
import io.waybill.ops.access.Right;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;

/** Decides whether a token may make a call, before any of the body is read. */
final class Admission {
  private final Operations operations;
  private final RecentAnswers<Queue> recentQueues = new RecentAnswers<>();

  Admission(Operations operations) {
    this.operations = operations;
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
      operations.checkOwner(bearer.tenant(), call.queue().name(), call.id());
    }
    return call;
  }

  /** Neither refusal tells of queues that the token does not reach. */
  private Queue queue(String name, Bearer bearer) {
    String quoted = "'" + Texts.oneLine(name) + "'";
    if (!bearer.reaches(name)) {
      throw new Problem(403, "this token is not for the queue " + quoted);
    }
    try {
      Queue recent = recentQueues.get(name);
      return recent != null ? recent : recentQueues.put(name, operations.queue(name));
    } catch (BadInput unknown) {
      throw new Problem(
          404,
          "unknown queue "
              + quoted
              + "; a queue becomes known when a worker first runs a route for it");
    }
  }
}
