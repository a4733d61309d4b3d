package io.waybill.consume;

import io.waybill.attempt.Attempt;
import io.waybill.attempt.commit.CommitRoute;
import io.waybill.broker.consume.Delivery;
import io.waybill.job.payload.Footprint;
import io.waybill.job.payload.Format;
import io.waybill.ledger.waits.ParkingLedger.Parked;
import io.waybill.runtime.Memory;
import io.waybill.runtime.text.Texts;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One delivery on its way through the worker route. One thread at a time has it. */
final class Arrival {
  final Runner runner;
  final Delivery delivery;

  /** The heap that its attempt will take. */
  final long footprint;

  /** The job's id: the message's own, or the fresh one that it was adopted under. */
  @Nullable String id;

  /** The job's number in the ledger; 0 until it is known. */
  long seq;

  /** Its body's share of the memory for waiting; null if it got none, or waits no more. */
  Memory.@Nullable Reservation waitingRoom;

  StartLimiter.@Nullable Slot slot;

  /** The claim token, for as long as the arrival has a slot; else 0. */
  long token;

  @Nullable Attempt attempt;
  UserRoute.@Nullable Ending ending;

  /** For the receipt: when its result was committed, or else why it is settled with no attempt. */
  long finishedAt;

  String reason = "";

  /** Whether the ledger took the end of its attempt. */
  boolean held;

  Arrival(Runner runner, Delivery delivery) {
    this.runner = runner;
    this.delivery = delivery;
    byte[] bytes = delivery.envelope().body();
    this.footprint =
        runner.options().format() == Format.JSON
            ? Footprint.ofJson(bytes)
            : Footprint.ofBytes(bytes.length);
    this.id = delivery.envelope().usableId();
  }

  String queue() {
    return runner.options().queue();
  }

  String id() {
    return Objects.requireNonNull(id);
  }

  Attempt attempt() {
    return Objects.requireNonNull(attempt);
  }

  CommitRoute.Result result() {
    return ((UserRoute.Finished) Objects.requireNonNull(ending)).result();
  }

  Parked parked() {
    return ((UserRoute.Waiting) Objects.requireNonNull(ending)).parked();
  }

  /** The start of a log line. */
  @Override
  public String toString() {
    return attempt != null
        ? attempt.toString()
        : "queue=" + queue() + " job=" + Texts.oneLine(String.valueOf(id));
  }
}
