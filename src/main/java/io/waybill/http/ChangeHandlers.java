package io.waybill.http;

import io.waybill.ledger.reports.Scope;
import io.waybill.ops.Operations;
import io.waybill.ops.Signalled;
import io.waybill.ops.causes.Cause;
import io.waybill.ops.causes.Deaths;
import io.waybill.runtime.Progress;
import io.waybill.runtime.text.BadInput;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The calls by which an operator changes something. */
final class ChangeHandlers {

  private final Operations operations;

  ChangeHandlers(Operations operations) {
    this.operations = operations;
  }

  HttpReply replay(ApiCall call) {
    return act(
        call,
        (queue, actor) ->
            operations.control().replay(queue, shown(call), call.flag("fresh"), actor));
  }

  HttpReply cancel(ApiCall call) {
    return act(call, (queue, actor) -> operations.control().cancel(queue, shown(call), actor));
  }

  HttpReply erase(ApiCall call) {
    return act(
        call,
        (queue, actor) ->
            operations.erasure().jobs(queue, List.of(call.id()), actor, Progress.NONE));
  }

  HttpReply replayMany(ApiCall call) {
    Deaths chosen = deaths(call);
    boolean fresh = call.flag("fresh");
    return act(
        call,
        (queue, actor) -> {
          Scope scope = scope(call);
          return scope.group() == 0 || !chosen.equals(Deaths.ALL)
              ? operations.control().replayDead(scope, chosen, fresh, actor)
              : operations.control().replayGroup(scope, fresh, actor);
        });
  }

  HttpReply cancelMany(ApiCall call) {
    Deaths chosen = deaths(call);
    Cause cause = chosen.cause();
    boolean all = call.flag("all");
    if (cause == null ? !all && call.group() == null : all) {
      throw new BadInput(
          "name the cause of some dead jobs, as {\"cause\": TEXT}, or else give ?group=NAME or ?all=true");
    } else if (cause == null && chosen.by() != null) {
      throw new BadInput("diedBy goes with a cause");
    }
    return act(
        call,
        (queue, actor) ->
            cause == null
                ? operations.control().cancelUnfinished(scope(call), actor)
                : operations.control().cancelDead(scope(call), chosen, actor));
  }

  HttpReply signal(ApiCall call) {
    call.bearer().checkAgain();
    Signalled sent =
        operations
            .control()
            .signal(
                call.bearer().reach(),
                call.queue().name(),
                call.id(),
                call.name(),
                call.body().bytes(),
                call.query().get("waitId"),
                call.bearer().actor());
    return HttpReply.json(sent.created() ? 201 : 200, sent);
  }

  HttpReply pause(ApiCall call) {
    String reason = call.field("reason").orElse(null);
    return act(call, (queue, actor) -> operations.control().pause(queue, reason, actor));
  }

  HttpReply resume(ApiCall call) {
    return act(call, (queue, actor) -> operations.control().resume(queue, time(call, "pausedAt")));
  }

  HttpReply resumeModel(ApiCall call) {
    call.bearer().checkAgain();
    try {
      return HttpReply.ok(operations.control().resumeModel(call.name(), call.bearer()::reaches));
    } finally {
      operations.overview().refresh();
    }
  }

  HttpReply signOut(ApiCall call) {
    call.bearer().signOut();
    return HttpReply.ok(Map.of());
  }

  /** The job's id. With {@code finishedAt}, a job that has changed since then is refused. */
  private List<String> shown(ApiCall call) {
    Instant finishedAt = time(call, "finishedAt");
    if (finishedAt != null) {
      operations.control().checkStillFinished(call.queue().name(), call.id(), finishedAt);
    }
    return List.of(call.id());
  }

  private static Deaths deaths(ApiCall call) {
    return Deaths.of(call.field("cause").orElse(null), time(call, "diedBy"));
  }

  private static @Nullable Instant time(ApiCall call, String name) {
    String given = call.query().get(name);
    try {
      // The ledger can hold no year of more than four digits.
      return given == null ? null : Instant.parse(given.matches("\\d{4}-.*") ? given : "");
    } catch (DateTimeParseException e) {
      throw new BadInput(name + " must be a time such as 2026-01-31T09:00:00Z");
    }
  }

  private Scope scope(ApiCall call) {
    return call.scope(operations);
  }

  private HttpReply act(ApiCall call, BiFunction<String, String, Object> onQueueAs) {
    // A client can take its time over the body, and be revoked meanwhile.
    call.bearer().checkAgain();
    try {
      return HttpReply.ok(onQueueAs.apply(call.queue().name(), call.bearer().actor()));
    } finally {
      operations.overview().refresh();
    }
  }
}
