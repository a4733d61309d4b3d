package io.waybill.ledger.claim;

import io.waybill.job.Claim;
import io.waybill.job.delivery.DeliveryTable.Known;
import io.waybill.job.delivery.Envelope;
import io.waybill.job.delivery.Receipt;
import io.waybill.job.retry.RetryPolicy.Failure;
import io.waybill.ledger.checkpoints.CheckpointLedger;
import io.waybill.ledger.db.JdbcSteps.Statement;
import io.waybill.ledger.db.Transaction;
import io.waybill.ledger.submit.Submissions.Adoption;
import io.waybill.ledger.waits.ParkingLedger;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All that a worker asks of the ledger for one queue's deliveries. A route test puts memory behind
 * it. Answers wait out an outage.
 */
public interface QueueLedger {
  /**
   * Asks to claim the job {@code id} for a delivery. A token of 0 claims nothing, and only asks.
   */
  record Request(String id, Envelope envelope, long token, String channel, long tag) {}

  /** The answer to a {@link Request}. */
  sealed interface Answer {
    /** The job was waiting and due, with the same bytes, and is now running. */
    record Granted(Claim claim) implements Answer {}

    /** Nothing was claimed; this is how the job stood. */
    record Found(long seq, Known known, boolean queuePaused) implements Answer {}

    /** No job has that id. */
    record Unknown() implements Answer {}
  }

  /** An attempt that gave a result, as JSON, and whether it saved any checkpoint. */
  @SuppressWarnings("ArrayRecordComponent") // Results are large, never changed and never compared.
  record Done(Claim claim, byte[] result, boolean saved) {}

  /** An attempt that gave none, and the step at which it failed, if that has a name. */
  record Failed(Claim claim, Failure failure, @Nullable String step) {}

  /** What came of committing a result. */
  sealed interface Commit {
    /** The job is done, since this many microseconds after 1970. */
    record Held(long finishedAt) implements Commit {}

    /** The job was cancelled, or the claim has lapsed. */
    record Fenced() implements Commit {}

    /** Only from {@link #commitWith}. The setback is null if there was no connection. */
    record Again(@Nullable Exception setback) implements Commit {}
  }

  /** The user's writes for {@code onCommit}. In a route test there is no transaction. */
  interface Writes {
    void run(@Nullable Transaction transaction) throws Exception;
  }

  CompletableFuture<Answer> claim(Request request);

  /** Gives the new job's number, or nothing if the id was already there. */
  CompletableFuture<OptionalLong> adopt(Adoption adoption);

  /** Makes a waiting job dead if it has expired, else pending. False if it is not waiting. */
  CompletableFuture<Boolean> turnAway(String id, String why);

  /** The job's payload, or nothing if it was pruned or the ledger has lost the job. */
  CompletableFuture<Optional<byte[]>> payload(String id);

  /** Commits results in groups, each by one run of {@code done}. */
  Function<Done, CompletableFuture<Commit>> results(Statement done);

  /** The same for failures. False means that the claim no longer held. */
  Function<Failed, CompletableFuture<Boolean>> failures(Statement fail);

  /** How the attempt has ended, or nothing if its claim still holds. */
  CompletableFuture<Optional<Commit>> fence(Claim claim);

  /** How many calls of {@link #commitWith} can have a connection at once. */
  int commitsAtOnce();

  /** One try at committing a result together with {@code writes}. If they fail, so does this. */
  Commit commitWith(Writes writes, Done result, Statement done) throws Exception;

  /**
   * An attempt whose claim no longer held has ended, and gives up its place under its tenant's cap.
   */
  CompletableFuture<?> letGo(Claim claim);

  /** Gives a job that has no trace context the one that its later attempts continue. */
  CompletableFuture<?> keepTrace(Claim claim, String trace);

  CheckpointLedger checkpoints();

  ParkingLedger parking();

  /** {@code finishedAt} is from the {@link Commit.Held} that this receipt acks, or else 0. */
  void record(Receipt receipt, long finishedAt);
}
