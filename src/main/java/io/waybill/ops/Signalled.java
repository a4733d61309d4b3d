package io.waybill.ops;

import io.waybill.job.JobState;
import io.waybill.job.Wait;
import io.waybill.ledger.waits.Waits;
import io.waybill.ops.access.Reach;
import io.waybill.ops.inspect.Obstacle;
import java.util.Objects;

/**
 * The answer to a signal that its job has taken.
 *
 * @param created false if the job had that signal already
 * @param awaited whether the job was waiting for it, and it came in time
 * @param message all of that for a person, with what the job waits for instead
 */
public record Signalled(
    String queue, String id, String name, boolean created, boolean awaited, String message) {

  static Signalled of(String queue, String id, String name, Waits.Answer answer, Reach reach) {
    boolean created = answer.outcome() == Waits.Signalled.SENT;
    JobState state = Objects.requireNonNull(answer.state());
    Wait wait = answer.waitsFor();
    boolean awaited = answer.awaited() && !answer.tooLate() && !state.isFinished();
    String message = created ? "sent " + name + " to " + id : id + " already had " + name;
    if (answer.tooLate()) {
      message += "; it is kept, but it came too late: the job's wait for it has timed out";
    } else if (wait != null && state == JobState.PARKED && !awaited) {
      // One that it had already may have been used.
      message +=
          (created ? "; it is kept, but the job " : "; the job ")
              + Obstacle.doing(wait, reach.queues());
    } else if (created && !awaited) {
      message += "; it is kept, but the job is " + state + ", and is not waiting for it";
    }
    return new Signalled(queue, id, name, created, awaited, message);
  }
}
