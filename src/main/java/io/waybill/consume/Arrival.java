package io.waybill.consume;

import io.waybill.attempt.AttemptClock;
import io.waybill.attempt.UserRoute;
import io.waybill.broker.consume.Delivery;
import io.waybill.job.Footprint;
import io.waybill.job.Format;
import io.waybill.ledger.jobs.Claim;
import io.waybill.runtime.Memory;
import io.waybill.runtime.text.Texts;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One delivery on its way through the worker route. One thread at a time has it. */
public final class Arrival {
  final Shift shift;
  final Delivery delivery;

  /** The heap that its attempt will take. */
  final long footprint;

  public final AttemptClock clock = new AttemptClock();

  /** Completes when the worker route has finished with the delivery. */
  final CompletableFuture<@Nullable Void> ended = new CompletableFuture<>();

  /** The job's id: the message's own, or the fresh one that it was adopted under. */
  @Nullable String id;

  /** The job's number in the ledger; 0 until it is known. */
  long seq;

  /** The claim token, from when the arrival gets a slot until it gives it up; else 0. */
  long token;

  Slots.@Nullable Slot slot;

  /** Its body's share of the memory for waiting; null if it got none, or waits no more. */
  Memory.@Nullable Reservation waitingRoom;

  /** Its body is being left to the ledger, or has been, for want of memory to wait in. */
  boolean spilling;

  boolean spilled;

  @Nullable Claim claim;
  UserRoute.@Nullable Result result;

  /** For the receipt: why the delivery is settled without an attempt's disposition. */
  String reason = "";

  public Arrival(Shift shift, Delivery delivery) {
    this.shift = shift;
    this.delivery = delivery;
    byte[] body = delivery.envelope().body();
    this.footprint =
        shift.options().format() == Format.JSON
            ? Footprint.ofJson(body)
            : Footprint.ofBytes(body.length);
    this.id = delivery.envelope().usableId();
  }

  String queue() {
    return shift.options().queue();
  }

  String id() {
    return Objects.requireNonNull(id);
  }

  public Claim claim() {
    return Objects.requireNonNull(claim);
  }

  public UserRoute.Result result() {
    return Objects.requireNonNull(result);
  }

  /** The start of a log line. */
  @Override
  public String toString() {
    String job = "queue=" + queue() + " job=" + Texts.oneLine(String.valueOf(id));
    return claim == null ? job : job + " attempt=" + claim.attempt();
  }
}
