package io.waybill.job;

import java.time.Duration;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One worker's fenced right to run a job.
 *
 * @param token never reused within a worker
 * @param failures failed attempts since the submit, the last replay or the latest waiting step
 * @param stage how often the job has left its checkpoints behind
 * @param rerun whether the job was claimed or replayed before, and so may have checkpoints
 * @param resumes whether it goes on after a wait
 * @param headers the sender's headers as a JSON object
 * @param trace the context that its attempts continue
 * @param waited if it comes from a wait for a model or a service
 */
public record Claim(
    String queue,
    String id,
    long seq,
    long token,
    int attempt,
    int failures,
    int stage,
    boolean rerun,
    boolean resumes,
    Owners owners,
    @Nullable String headers,
    @Nullable String trace,
    @Nullable Waited waited) {

  /** How long the job has been waiting to make one call, and how often that has been refused. */
  public record Waited(UUID call, Duration time, int refusals) {}

  /**
   * What the job belongs to.
   *
   * @param group 0 for none. A child has its ancestor's, but is no member of it
   * @param tookTurn whether its end makes room for another job's turn
   */
  public record Owners(
      long group, boolean child, @Nullable String tenant, Priority priority, boolean tookTurn) {
    public static final Owners NONE = new Owners(0, false, null, Priority.NORMAL, false);
  }

  /** The name of the group that the job is a member of. */
  public @Nullable String group() {
    return owners.group() == 0 || owners.child() ? null : id.substring(0, id.indexOf('/'));
  }

  /** Whether a group or a parent waits for the job's end. */
  public boolean isAwaited() {
    return owners.group() != 0 || owners.child();
  }
}
