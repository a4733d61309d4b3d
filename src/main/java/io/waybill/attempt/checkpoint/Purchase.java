package io.waybill.attempt.checkpoint;

import io.waybill.attempt.Attempt;
import io.waybill.ledger.checkpoints.CheckpointLedger;
import io.waybill.ledger.checkpoints.CheckpointLedger.Checkpoint;
import io.waybill.ledger.checkpoints.CheckpointLedger.Found;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import java.time.Duration;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A costly step's output that has yet to be made: by a call, or from the raw reply that a batch has
 * brought.
 */
public final class Purchase {
  private final Attempt attempt;
  private final CheckpointLedger ledger;
  private final CostlyStep step;
  private final UUID callId;
  private final @Nullable Found batchReply;
  private final boolean keepsRequest;
  private final long startNanos = System.nanoTime();
  private boolean handedOver;

  Purchase(
      Attempt attempt,
      CheckpointLedger ledger,
      CostlyStep step,
      UUID callId,
      @Nullable Found batchReply,
      boolean keepSteps) {
    this.attempt = attempt;
    this.ledger = ledger;
    this.step = step;
    this.callId = callId;
    this.batchReply = batchReply;
    keepsRequest = keepSteps && step.isModel();
    // A route keeps a batch's raw reply, and judges it at each attempt. A function saves the
    // judged output, since every run must get the same.
    handedOver = batchReply != null && step.role() == null;
  }

  /** The same at every attempt. */
  public UUID callId() {
    return callId;
  }

  public CostlyStep step() {
    return step;
  }

  /** If there is one, the work must make its output of that, and call nothing. */
  public @Nullable Found batchReply() {
    return batchReply;
  }

  /** Drops the batch's reply, so that the next try asks again. */
  public void discard(String why) {
    ledger.discard(attempt.claim(), callId, why);
    handedOver = false;
  }

  /** Before a request is sent, so that one which fails can be read too. */
  public void noteRequest(Supplier<byte[]> json) throws Exception {
    if (keepsRequest) {
      attempt
          .clock()
          .await(ledger.keepRequest(checkpoint(step.label(), new Value(json.get(), true))));
    }
  }

  /**
   * The checkpoint for the caller to save. Null if none is kept, or it has been handed over before.
   */
  public @Nullable Checkpoint handOver(String label, Value value) {
    boolean wanted = step.kept() && !handedOver;
    handedOver = true;
    return wanted ? checkpoint(label, value) : null;
  }

  private Checkpoint checkpoint(String label, Value value) {
    return new Checkpoint(
        attempt.claim(),
        callId,
        label,
        value,
        step.role(),
        step.id(),
        Duration.ofNanos(System.nanoTime() - startNanos));
  }
}
