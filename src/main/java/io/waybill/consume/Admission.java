package io.waybill.consume;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.waybill.attempt.Attempt;
import io.waybill.broker.consume.Delivery;
import io.waybill.job.Limits;
import io.waybill.job.delivery.DeliveryTable;
import io.waybill.job.delivery.DeliveryTable.Known;
import io.waybill.job.delivery.Envelope;
import io.waybill.job.payload.Footprint;
import io.waybill.ledger.claim.QueueLedger;
import io.waybill.ledger.claim.QueueLedger.Answer;
import io.waybill.ledger.submit.Submissions.Adoption;
import io.waybill.runtime.Memory;
import io.waybill.runtime.text.Texts;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a delivery through the {@link DeliveryTable}, and records the verdict in the ledger. */
final class Admission {
  private static final Logger LOG = LoggerFactory.getLogger(Admission.class);
  private static final String OVERDUE = "its delivery waited too long for a slot";

  /** For the bodies of deliveries that have no slot yet, in all queues. */
  private static final Memory WAITING = Memory.partOfHeap(16);

  /** What the worker route does next. The ledger already holds whatever that needs. */
  enum Next {
    RUN,
    ACK,
    NACK,
    /** Nothing: the delivery goes back when its channel closes. */
    LEAVE
  }

  private final WorkerParts worker;
  private final QueueLedger jobs;

  Admission(WorkerParts worker, QueueLedger jobs) {
    this.worker = worker;
    this.jobs = jobs;
  }

  /** A body with no room to wait in is left to the ledger, and read again when its turn comes. */
  CompletableFuture<Next> admit(Arrival arrival) {
    arrival.waitingRoom = WAITING.tryReserve(arrival.delivery.envelope().body().length);
    return arrival.waitingRoom == null ? ask(arrival) : awaitWithBody(arrival);
  }

  /** Gives up the arrival's slot and memory, and lets its claim lapse if it still has one. */
  void release(Arrival arrival) {
    stopWaiting(arrival);
    StartLimiter.Slot slot = arrival.slot;
    if (slot != null) {
      worker.claims().drop(arrival.token);
      arrival.token = 0;
      arrival.slot = null;
      arrival.runner.limiter().release(slot, /* started= */ arrival.attempt != null);
    }
  }

  /** An overdue arrival is looked up too, since the ledger may not know its job yet. */
  private CompletableFuture<Next> awaitWithBody(Arrival arrival) {
    return awaitSlot(arrival, () -> ask(arrival), () -> ask(arrival));
  }

  /** Only for a job that the ledger is known to hold. */
  private CompletableFuture<Next> awaitWithoutBody(Arrival arrival) {
    arrival.delivery.replaceBody(new byte[0]);
    return awaitSlot(
        arrival,
        () -> restore(arrival),
        () ->
            jobs.turnAway(arrival.id(), OVERDUE)
                .thenCompose(changed -> because(arrival, Next.NACK, OVERDUE)));
  }

  private CompletableFuture<Next> awaitSlot(
      Arrival arrival,
      Supplier<CompletableFuture<Next>> withSlot,
      Supplier<CompletableFuture<Next>> overdue) {
    arrival.delivery.placed();
    return arrival
        .runner
        .limiter()
        .acquire(arrival.delivery, Math.min(arrival.footprint, Footprint.limit()))
        .thenCompose(
            grant -> {
              if (grant instanceof StartLimiter.Slot slot) {
                arrival.slot = slot;
                arrival.token = worker.claims().newToken();
                stopWaiting(arrival);
                return withSlot.get();
              }
              return grant == StartLimiter.Refusal.NONE
                  ? completedFuture(Next.LEAVE)
                  : overdue.get();
            });
  }

  /** If the ledger no longer has the payload, the broker does, and the nack's letter brings it. */
  private CompletableFuture<Next> restore(Arrival arrival) {
    return jobs.payload(arrival.id())
        .thenCompose(
            payload -> {
              if (payload.isEmpty()) {
                return because(arrival, Next.NACK, "the ledger no longer has its payload");
              }
              arrival.delivery.replaceBody(payload.get());
              return ask(arrival);
            });
  }

  private CompletableFuture<Next> ask(Arrival arrival) {
    Delivery delivery = arrival.delivery;
    String messageId = delivery.envelope().messageId();
    if (arrival.id != null) {
      return jobs.claim(
              new QueueLedger.Request(
                  arrival.id,
                  delivery.envelope(),
                  arrival.token,
                  delivery.channel(),
                  delivery.tag()))
          .thenCompose(answer -> answered(arrival, answer));
    }
    return messageId == null
        ? decide(arrival, null, false)
        : setAside(arrival, "its message_id cannot be used: " + Limits.idProblem(messageId));
  }

  private CompletableFuture<Next> answered(Arrival arrival, Answer answer) {
    if (answer instanceof Answer.Granted granted) {
      arrival.attempt =
          new Attempt(
              granted.claim(),
              arrival.runner.limiter(),
              arrival.runner.route().span(granted.claim()));
      arrival.seq = granted.claim().seq();
      return completedFuture(Next.RUN);
    } else if (answer instanceof Answer.Found found) {
      arrival.seq = found.seq();
      return decide(arrival, found.known(), found.queuePaused());
    }
    return decide(arrival, null, false);
  }

  private CompletableFuture<Next> decide(Arrival arrival, @Nullable Known known, boolean paused) {
    return switch (DeliveryTable.decide(known, arrival.runner.options().accept())) {
      case SET_ASIDE ->
          setAside(
              arrival,
              known == null
                  ? "it was not submitted through Waybill, and the queue has accept=ledger"
                  : "its id belongs to a job with other content");
      case ACK -> {
        worker.observer().duplicate(arrival.queue());
        yield because(arrival, Next.ACK, "already done; not run again");
      }
      case NACK -> because(arrival, Next.NACK, whyNot(Objects.requireNonNull(known)));
      case EXPIRE -> turnAway(arrival, "it had expired");
      case ADOPT -> adopt(arrival);
      case CLAIM -> claimLater(arrival, paused);
    };
  }

  /** The job could be claimed and was not: there is no slot, a pause, or a race with another. */
  private CompletableFuture<Next> claimLater(Arrival arrival, boolean paused) {
    // Left on the broker, a message with no id would be adopted a second time.
    boolean mayWait = arrival.delivery.envelope().messageId() != null;
    if (arrival.slot == null && arrival.waitingRoom == null) {
      return mayWait
          ? awaitWithoutBody(arrival)
          : turnAway(arrival, "there was no memory for it to wait in");
    } else if (arrival.slot == null) {
      return turnAway(arrival, OVERDUE);
    } else if (!paused) {
      return ask(arrival);
    }
    arrival.runner.limiter().setPaused(true);
    if (!mayWait) {
      return turnAway(arrival, "the queue is paused");
    }
    release(arrival);
    return admit(arrival);
  }

  private CompletableFuture<Next> adopt(Arrival arrival) {
    boolean fresh = arrival.id == null;
    String id = Objects.requireNonNullElseGet(arrival.id, Admission::freshId);
    arrival.id = id;
    return jobs.adopt(new Adoption(id, fresh, arrival.delivery.envelope(), null))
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
    return jobs.adopt(new Adoption(id, true, envelope, error))
        .thenCompose(
            seq -> {
              // The receipt belongs to the new job; the one whose id was used stays untouched.
              arrival.id = id;
              arrival.seq = seq.orElse(0);
              LOG.warn("{} is dead: {}", arrival, Texts.oneLine(error));
              return because(arrival, Next.NACK, "set aside");
            });
  }

  private CompletableFuture<Next> turnAway(Arrival arrival, String why) {
    return jobs.turnAway(arrival.id(), why)
        .thenCompose(changed -> changed ? because(arrival, Next.NACK, why) : ask(arrival));
  }

  private static void stopWaiting(Arrival arrival) {
    if (arrival.waitingRoom != null) {
      arrival.waitingRoom.release();
      arrival.waitingRoom = null;
    }
  }

  private static CompletableFuture<Next> because(Arrival arrival, Next next, String reason) {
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
