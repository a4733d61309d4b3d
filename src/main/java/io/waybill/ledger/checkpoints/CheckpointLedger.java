package io.waybill.ledger.checkpoints;

import io.waybill.job.Claim;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Where checkpoints are kept. A route test puts memory behind it. Answers wait out an outage. */
public interface CheckpointLedger {
  /** A step's output: JSON, or else bytes that are no text. */
  @SuppressWarnings("ArrayRecordComponent") // Values are large, never changed and never compared.
  record Value(byte[] bytes, boolean isJson) {}

  /**
   * One that has a role is on a function's record.
   *
   * @param step what it calls, or the name that its function gave it
   * @param stepId the id that its route gives it
   */
  record Checkpoint(
      Claim claim,
      UUID callId,
      String step,
      Value value,
      @Nullable Role role,
      @Nullable String stepId,
      @Nullable Duration took) {
    public Checkpoint(Claim claim, UUID callId, String step, Value value, @Nullable Role role) {
      this(claim, callId, step, value, role, null, null);
    }
  }

  /** How a save has ended. */
  enum Saved {
    FIRST,
    /** An earlier one may stand in its place. */
    MAYBE_SECOND,
    /** Its attempt's claim has ended. It is saved even so. */
    LATE
  }

  /** A checkpoint on a function's record. */
  record Entry(String name, Role role, Value value, boolean unasked) {}

  /** {@code all} is null if their size is more than the reader has room for. */
  record Entries(long size, @Nullable List<Entry> all) {}

  /**
   * A checkpoint, or a request that still waits for its batch.
   *
   * @param value null if it is larger than its reader has room for
   * @param replyTo if the value is a batch's reply that its step must judge, the path of its API
   * @param attempt the one that asked for it
   */
  record Found(long size, @Nullable Value value, @Nullable String replyTo, long attempt) {
    public static final Found BATCHED = new Found(-1, null, null, 0);
  }

  /** Reads a checkpoint of at most {@code room} bytes, and records that it was reused. */
  CompletableFuture<Optional<Found>> reuse(Claim claim, UUID callId, int room);

  CompletableFuture<Saved> save(Checkpoint checkpoint);

  /** For people to read under {@code keepSteps}. Its value is what a step sends to its model. */
  CompletableFuture<?> keepRequest(Checkpoint request);

  /** Reads a function's whole record, or {@code only} one entry of it. */
  CompletableFuture<Entries> record(Claim claim, @Nullable UUID only, int room);

  /** Says which names on a function's record its latest run did not ask for. */
  void markUnasked(Claim claim, List<String> names);

  /** Has {@code maxAttempts} start afresh. */
  void forgetFailures(Claim claim);

  /** Drops a batch's reply that its step has found unusable. */
  void discard(Claim claim, UUID callId, String why);

  /** Drops checkpoints whose replies the route has rejected. */
  void reject(Claim claim, List<UUID> callIds);
}
