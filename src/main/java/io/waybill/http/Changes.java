package io.waybill.http;

import io.waybill.ops.Operations;
import io.waybill.runtime.text.BadInput;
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

  Reply replayDead(Call call) {
    String cause = call.field("cause").orElse(null);
    return act(
        call,
        (queue, actor) -> operations.control().replayDead(queue, cause, call.flag("fresh"), actor));
  }

  Reply cancelDead(Call call) {
    String cause =
        call.field("cause")
            .orElseThrow(() -> new BadInput("name a group of dead jobs, as {\"cause\": TEXT}"));
    return act(call, (queue, actor) -> operations.control().cancelDead(queue, cause, actor));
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
