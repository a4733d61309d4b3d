package io.waybill.consume;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.waybill.job.Accept;
import io.waybill.job.DeliveryTable;
import io.waybill.job.DeliveryTable.Known;
import io.waybill.job.Envelope;
import io.waybill.job.Footprint;
import io.waybill.job.Limits;
import io.waybill.ledger.jobs.Claims;
import io.waybill.ledger.jobs.Claims.Adoption;
import io.waybill.ledger.jobs.Claims.Answer;
import io.waybill.ledger.jobs.Claims.Turn;
import io.waybill.runtime.Memory;
import io.waybill.runtime.text.Texts;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a delivery through the {@link DeliveryTable}, and records the verdict in the ledger. */
final class Admission {
  private static final Logger LOG = LoggerFactory.getLogger(Admission.class);
  private static final String OVERDUE = "its delivery waited too long for a slot";

  /** What the worker route does next. The ledger already holds whatever that needs. */
  enum Next {
    RUN,
    ACK,
    NACK,
    /** Nothing: the delivery goes back when its channel closes. */
    LEAVE
  }

  /** For the bodies of deliveries that have no slot yet, in all queues. */
  private static final Memory WAITING = Memory.partOfHeap(16);

  private final Claims claims;
  private final Slots slots;
  private final LiveClaims liveClaims;
  private final Accept accept;

  Admission(Claims claims, Slots slots, LiveClaims liveClaims, Accept accept) {
    this.claims = claims;
    this.slots = slots;
    this.liveClaims = liveClaims;
    this.accept = accept;
  }

  /** A body with no room to wait in is left to the ledger, and read again when its turn comes. */
  CompletableFuture<Next> admit(Arrival arrival) {
    arrival.waitingRoom = WAITING.tryReserve(arrival.delivery.envelope().body().length);
    arrival.spilling = arrival.waitingRoom == null;
    return arrival.spilling ? ask(arrival) : awaitSlot(arrival);
  }

  /** Gives up the arrival's slot and memory, and lets its claim lapse if it still has one. */
  void release(Arrival arrival) {
    stopWaiting(arrival);
    Slots.Slot slot = arrival.slot;
    if (slot != null) {
      liveClaims.drop(arrival.token);
      arrival.token = 0;
      arrival.slot = null;
      slots.release(slot, /* started= */ arrival.claim != null);
    }
  }

  private CompletableFuture<Next> awaitSlot(Arrival arrival) {
    arrival.delivery.placed();
    return slots
        .acquire(arrival.delivery, Math.min(arrival.footprint, Footprint.limit()))
        .thenCompose(
            grant -> {
              if (grant instanceof Slots.Slot slot) {
                arrival.slot = slot;
                arrival.token = liveClaims.newToken();
                stopWaiting(arrival);
                return arrival.spilled ? restore(arrival) : ask(arrival);
              } else if (grant == Slots.Refusal.NONE) {
                return completedFuture(Next.LEAVE);
              }
              return arrival.spilled
                  ? claims
                      .turnAway(arrival.id(), Turn.DEFERRED, OVERDUE)
                      .thenCompose(changed -> settle(arrival, Next.NACK, OVERDUE))
                  : ask(arrival);
            });
  }

  private static void stopWaiting(Arrival arrival) {
    if (arrival.waitingRoom != null) {
      arrival.waitingRoom.release();
      arrival.waitingRoom = null;
    }
  }

  private CompletableFuture<Next> spill(Arrival arrival) {
    if (arrival.delivery.envelope().messageId() == null) {
      // Left on the broker, a message with no id would be adopted a second time.
      return turnAway(arrival, Turn.DEFERRED, "there was no memory for it to wait in");
    }
    arrival.delivery.replaceBody(new byte[0]);
    arrival.spilling = false;
    arrival.spilled = true;
    return awaitSlot(arrival);
  }

  /** If the ledger no longer has the payload, the broker does, and the nack's letter brings it. */
  private CompletableFuture<Next> restore(Arrival arrival) {
    return claims
        .payload(arrival.id())
        .thenCompose(
            payload -> {
              if (payload.isEmpty()) {
                return settle(arrival, Next.NACK, "the ledger no longer has its payload");
              }
              arrival.delivery.replaceBody(payload.get());
              arrival.spilled = false;
              return ask(arrival);
            });
  }

  private CompletableFuture<Next> ask(Arrival arrival) {
    Envelope envelope = arrival.delivery.envelope();
    String id = arrival.id;
    if (id == null) {
      String messageId = envelope.messageId();
      return messageId == null
          ? decide(arrival, null, false)
          : setAside(arrival, "its message_id cannot be used: " + Limits.idProblem(messageId));
    }
    return claims
        .claim(
            new Claims.Request(
                id, envelope, arrival.token, arrival.delivery.channel(), arrival.delivery.tag()))
        .thenCompose(answer -> answered(arrival, answer));
  }

  private CompletableFuture<Next> answered(Arrival arrival, Answer answer) {
    if (answer instanceof Answer.Granted granted) {
      arrival.claim = granted.claim();
      arrival.seq = granted.claim().seq();
      return completedFuture(Next.RUN);
    }
    if (answer instanceof Answer.Found found) {
      arrival.seq = found.seq();
      return decide(arrival, found.known(), found.queuePaused());
    }
    return decide(arrival, null, false);
  }

  private CompletableFuture<Next> decide(Arrival arrival, @Nullable Known known, boolean paused) {
    return switch (DeliveryTable.decide(known, accept)) {
      case SET_ASIDE ->
          setAside(
              arrival,
              known == null
                  ? "it was not submitted through Waybill, and the queue has accept=ledger"
                  : "its id belongs to a job with other content");
      case ACK -> {
        arrival.shift.observer().duplicate(arrival.queue());
        yield settle(arrival, Next.ACK, "already done; not run again");
      }
      case NACK -> settle(arrival, Next.NACK, whyNot(Objects.requireNonNull(known)));
      case EXPIRE -> turnAway(arrival, Turn.EXPIRED, "expired before a worker started it");
      case ADOPT -> adopt(arrival);
      case CLAIM -> claimAgain(arrival, paused);
    };
  }

  /** The job could be claimed and was not: there is no slot, a pause, or a race with another. */
  private CompletableFuture<Next> claimAgain(Arrival arrival, boolean paused) {
    if (arrival.spilling) {
      return spill(arrival);
    }
    if (arrival.token == 0) {
      return turnAway(arrival, Turn.DEFERRED, OVERDUE);
    }
    if (!paused) {
      return ask(arrival);
    }
    slots.hold(true);
    if (arrival.delivery.envelope().messageId() == null) {
      // Left on the broker, a message with no id would be adopted a second time.
      return turnAway(arrival, Turn.DEFERRED, "the queue is paused");
    }
    release(arrival);
    return admit(arrival);
  }

  private CompletableFuture<Next> adopt(Arrival arrival) {
    boolean fresh = arrival.id == null;
    String id = Objects.requireNonNullElseGet(arrival.id, Admission::freshId);
    arrival.id = id;
    return claims
        .adopt(new Adoption(id, fresh, arrival.delivery.envelope(), null))
        .thenCompose(seq -> ask(arrival));
  }

  private CompletableFuture<Next> setAside(Arrival arrival, String why) {
    Envelope envelope = arrival.delivery.envelope();
    String id = freshId();
    String messageId = envelope.messageId();
    String error =
        Texts.error(
            (messageId == null ? "a message" : "message '" + messageId + "'")
                + " was set aside: "
                + why);
    return claims
        .adopt(new Adoption(id, true, envelope, error))
        .thenCompose(
            seq -> {
              // The receipt belongs to the new job; the one whose id was used stays untouched.
              arrival.id = id;
              arrival.seq = seq.orElse(0);
              LOG.warn("{} is dead: {}", arrival, Texts.oneLine(error));
              return settle(arrival, Next.NACK, "set aside");
            });
  }

  private CompletableFuture<Next> turnAway(Arrival arrival, Turn turn, String why) {
    return claims
        .turnAway(arrival.id(), turn, why)
        .thenCompose(changed -> changed ? settle(arrival, Next.NACK, why) : ask(arrival));
  }

  private static CompletableFuture<Next> settle(Arrival arrival, Next next, String reason) {
    arrival.reason = reason;
    return completedFuture(next);
  }

  private static String whyNot(Known known) {
    return known.state().isWaiting() ? "not yet due" : "the job was " + known.state();
  }

  private static String freshId() {
    return UUID.randomUUID().toString();
  }
}
