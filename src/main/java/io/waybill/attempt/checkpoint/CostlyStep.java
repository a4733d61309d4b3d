package io.waybill.attempt.checkpoint;

import io.waybill.ledger.checkpoints.Role;
import org.jspecify.annotations.Nullable;

/**
 * A step whose output is worth a checkpoint.
 *
 * @param label what it calls, as people are told
 * @param identity with its input, all that decides its output
 * @param kept false under {@code checkpoint=false}
 * @param isModel whether {@code AskAgain} drops its replies
 * @param role on a function's record, where the label is the name that the function gave
 * @param id the one that its route gives it, or the nearest step around it
 */
public record CostlyStep(
    String label,
    String identity,
    boolean kept,
    boolean isModel,
    @Nullable Role role,
    @Nullable String id) {
  /** A step of a route. */
  public CostlyStep(String label, String identity, boolean kept, boolean isModel) {
    this(label, identity, kept, isModel, null, null);
  }

  /** As {@code show} lists it. */
  public String name() {
    return id == null ? label : id;
  }

  CostlyStep withId(@Nullable String given) {
    return new CostlyStep(label, identity, kept, isModel, role, given);
  }
}
