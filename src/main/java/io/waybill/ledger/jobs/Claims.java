package io.waybill.ledger.jobs;

import io.waybill.job.DeliveryTable.Known;
import io.waybill.job.Envelope;
import io.waybill.job.Receipt;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * What a worker asks of the ledger for one queue's deliveries, apart from the disposition. A route
 * test puts memory behind it. Answers wait out an outage.
 */
public interface Claims {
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

  /** A message to store as a job: queued, or dead if there is an {@code error}. */
  record Adoption(String id, boolean freshId, Envelope envelope, @Nullable String error) {}

  /** Why a waiting job is turned away with no attempt. The lower-case name is the ledger's word. */
  enum Turn {
    /** Dead of its expiry. */
    EXPIRED,
    /** Pending, because its delivery waited too long for a slot. */
    DEFERRED
  }

  CompletableFuture<Answer> claim(Request request);

  /** Gives the new job's number, or nothing if the id was already there. */
  CompletableFuture<OptionalLong> adopt(Adoption adoption);

  /** Gives false if the job is no longer waiting. */
  CompletableFuture<Boolean> turnAway(String id, Turn turn, String detail);

  /** The job's payload, or nothing if it was pruned or the ledger has lost the job. */
  CompletableFuture<Optional<byte[]>> payload(String id);

  void record(Receipt receipt);
}
