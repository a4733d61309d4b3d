package io.waybill.http;

import io.waybill.ledger.reports.Scope;
import io.waybill.ops.Control;
import io.waybill.ops.Operations;
import io.waybill.ops.inspect.Deaths;
import io.waybill.runtime.Progress;
import io.waybill.runtime.text.BadInput;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;

/** The calls by which an operator changes something. */
final class Changes {
  private record Paused(String queue, boolean paused, boolean changed) {}

  private final Operations operations;

  Changes(Operations operations) {
    this.operations = operations;
  }

  Reply replay(Call call) {
    return act(
        call,
        (queue, actor) ->
            operations.control().replay(queue, List.of(call.id()), call.flag("fresh"), actor));
  }

  Reply cancel(Call call) {
    return act(
        call, (queue, actor) -> operations.control().cancel(queue, List.of(call.id()), actor));
  }

  Reply erase(Call call) {
    return act(
        call,
        (queue, actor) ->
            operations.erasure().jobs(queue, List.of(call.id()), actor, Progress.NONE));
  }

  Reply replayMany(Call call) {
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

  Reply cancelMany(Call call) {
    Deaths chosen = deaths(call);
    String cause = chosen.cause();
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

  Reply signal(Call call) {
    call.bearer().checkAgain();
    Control.Signalled sent =
        operations
            .control()
            .signal(
                call.queue().name(),
                call.id(),
                call.name(),
                call.body().bytes(),
                call.bearer().actor());
    return Reply.json(sent.created() ? 201 : 200, sent);
  }

  Reply pause(Call call) {
    String reason = call.field("reason").orElse(null);
    return act(
        call,
        (queue, actor) ->
            new Paused(queue, true, operations.control().pause(queue, reason, actor)));
  }

  Reply resume(Call call) {
    return act(
        call, (queue, actor) -> new Paused(queue, false, operations.control().resume(queue)));
  }

  Reply resumeModel(Call call) {
    call.bearer().checkAgain();
    try {
      return Reply.ok(operations.control().resumeModel(call.name(), call.bearer()::reaches));
    } finally {
      operations.overview().refresh();
    }
  }

  Reply signOut(Call call) {
    call.bearer().signOut();
    return Reply.ok(Map.of());
  }

  private static Deaths deaths(Call call) {
    String by = call.query().get("diedBy");
    try {
      return new Deaths(call.field("cause").orElse(null), by == null ? null : Instant.parse(by));
    } catch (DateTimeParseException e) {
      throw new BadInput("diedBy must be a time such as 2026-01-31T09:00:00Z");
    }
  }

  private Scope scope(Call call) {
    return call.scope(operations);
  }

  private Reply act(Call call, BiFunction<String, String, Object> onQueueAs) {
    // A client can take its time over the body, and be revoked meanwhile.
    call.bearer().checkAgain();
    try {
      return Reply.ok(onQueueAs.apply(call.queue().name(), call.bearer().actor()));
    } finally {
      operations.overview().refresh();
    }
  }
}
