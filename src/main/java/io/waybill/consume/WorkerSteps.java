package io.waybill.consume;

import io.waybill.attempt.CommitRoute;
import io.waybill.attempt.JobThreads;
import io.waybill.job.Footprint;
import io.waybill.job.Receipt;
import io.waybill.job.Receipt.Direction;
import io.waybill.job.Receipt.Settlement;
import io.waybill.job.RetryPolicy.Failure;
import io.waybill.job.Unreadable;
import io.waybill.ledger.db.GroupCommit;
import io.waybill.ledger.db.JdbcSteps;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.Claims;
import io.waybill.ledger.jobs.Dispositions;
import io.waybill.ledger.jobs.Dispositions.Done;
import io.waybill.ledger.jobs.Dispositions.Failed;
import io.waybill.runtime.Halt;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Texts;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.Processor;
import org.apache.camel.spi.Registry;
import org.apache.camel.support.SynchronizationAdapter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The steps that {@code routes/waybill-worker.yaml} names, in its order. */
public final class WorkerSteps {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerSteps.class);
  private static final String ARRIVAL = "arrival";
  private static final String CLAIMED = "claimed";

  /** What the steps need of the worker around them. */
  public interface Owner {
    /** Pins the exchange's delivery. Null if no user's route is running to take it. */
    @Nullable Arrival pin(Exchange exchange);

    /** The ledger has a job that is, or will be, due. */
    void jobIsPending();

    /** A delivery could be neither acked nor nacked, and only closing its channel frees it. */
    void deliveryIsStranded();
  }

  /** Sends an exchange down the error path when the ledger already holds all there is to say. */
  private static final class NotRun extends RuntimeException {
    private static final long serialVersionUID = 1L;

    NotRun() {
      super(null, null, false, false);
    }
  }

  private final Owner owner;
  private final Ledger ledger;
  private final Claims claims;
  private final Dispositions dispositions;

  public WorkerSteps(Owner owner, Ledger ledger, Claims claims, Dispositions dispositions) {
    this.owner = owner;
    this.ledger = ledger;
    this.claims = claims;
    this.dispositions = dispositions;
  }

  public void bind(Registry beans, String queue) {
    String prefix = "waybill/" + queue + "/";
    beans.bind(prefix + "pin", (Processor) this::pin);
    beans.bind(prefix + "claim", JdbcSteps.async(WorkerSteps::claim));
    beans.bind(prefix + "run", JdbcSteps.async(WorkerSteps::run));
    beans.bind(prefix + "commit-result", JdbcSteps.policy(this::commitResult));
    beans.bind(prefix + "ack", (Processor) exchange -> settle(exchange, Settlement.ACK));
    beans.bind(prefix + "commit-failure", JdbcSteps.policy(this::commitFailure));
    beans.bind(prefix + "nack", (Processor) this::nack);
  }

  private void pin(Exchange exchange) {
    Arrival arrival = owner.pin(exchange);
    if (arrival == null) {
      exchange.setRouteStop(true);
      return;
    }
    exchange.setProperty(ARRIVAL, arrival);
    exchange.getMessage().setBody(null);
    exchange
        .getExchangeExtension()
        .addOnCompletion(
            new SynchronizationAdapter() {
              @Override
              public void onDone(Exchange finished) {
                finish(finished, arrival);
              }
            });
  }

  private static CompletableFuture<?> claim(Exchange exchange) {
    Arrival arrival = arrival(exchange);
    return arrival
        .shift
        .admission()
        .admit(arrival)
        .thenAccept(
            next -> {
              exchange.setProperty(CLAIMED, next == Admission.Next.RUN);
              exchange.setRouteStop(next == Admission.Next.LEAVE);
              if (next == Admission.Next.NACK) {
                exchange.setException(new NotRun());
              }
            });
  }

  private static CompletableFuture<?> run(Exchange exchange) {
    Arrival arrival = arrival(exchange);
    Shift shift = arrival.shift;
    String tooLarge = Footprint.problem("payload", arrival.footprint);
    if (tooLarge != null) {
      throw new Unreadable(tooLarge);
    }
    byte[] payload = arrival.delivery.envelope().body();
    long start = System.nanoTime();
    return shift
        .threads()
        .run(
            arrival,
            shift.options().timeout(),
            () -> shift.userRoute().run(shift.holds().attempt(arrival), payload))
        .whenComplete(
            (result, thrown) -> shift.observer().ran(arrival.queue(), System.nanoTime() - start))
        .thenAccept(result -> arrival.result = result);
  }

  private JdbcSteps.Async commitResult(JdbcSteps.Statement done) {
    GroupCommit<Done, Boolean> group =
        new GroupCommit<>(
            ledger,
            all -> Dispositions.committed(all.size(), done.run(dispositions.done(all))),
            each -> each.result().length);
    return exchange -> {
      Arrival arrival = arrival(exchange);
      CommitRoute onCommit = arrival.shift.commitRoute();
      long start = System.nanoTime();
      CompletableFuture<Boolean> committed =
          onCommit == null
              ? group.add(new Done(arrival.claim(), arrival.result().json()))
              : onCommit.commit(arrival, done);
      return committed.thenAccept(
          held -> {
            if (held) {
              arrival.shift.observer().done(arrival.queue(), System.nanoTime() - start);
            } else {
              fenced(arrival);
              exchange.setProperty(CLAIMED, false);
              exchange.setException(new NotRun());
            }
          });
    };
  }

  private JdbcSteps.Async commitFailure(JdbcSteps.Statement fail) {
    GroupCommit<Failed, Boolean> group =
        new GroupCommit<>(
            ledger, all -> Dispositions.committed(all.size(), fail.run(dispositions.failed(all))));
    return exchange -> {
      Arrival arrival = arrival(exchange);
      Throwable thrown = caught(exchange);
      Halt.ifOutOfMemory(thrown);
      if (thrown instanceof JobThreads.Stopped || ledger.halt().cause().isPresent()) {
        // A stop hands the job back, a halt lets it lapse, and the delivery goes with its channel.
        exchange.setRouteStop(true);
        return CompletableFuture.completedFuture(null);
      }
      double jitter = ThreadLocalRandom.current().nextDouble();
      Failure failure =
          arrival.shift.options().retry().judge(thrown, arrival.claim().failures(), jitter);
      return group
          .add(new Failed(arrival.claim(), failure))
          .thenAccept(held -> report(arrival, failure, held, thrown));
    };
  }

  private void nack(Exchange exchange) {
    Arrival arrival = arrival(exchange);
    Throwable thrown = caught(exchange);
    Halt.ifOutOfMemory(thrown);
    if (arrival.claim == null && !(thrown instanceof NotRun)) {
      // The ledger has not answered for this delivery, so it is not Waybill's to settle.
      exchange.setException(thrown);
      return;
    }
    settle(exchange, Settlement.NACK);
    owner.jobIsPending();
  }

  private void settle(Exchange exchange, Settlement how) {
    Arrival arrival = arrival(exchange);
    Receipt receipt = arrival.delivery.settle(how, arrival.seq, Direction.DELIVERY, arrival.reason);
    arrival.shift.observer().settled(arrival.queue(), receipt);
    if (arrival.seq != 0) {
      claims.record(receipt);
    }
  }

  private void finish(Exchange exchange, Arrival arrival) {
    arrival.shift.admission().release(arrival);
    arrival.ended.complete(null);
    Exception failure = exchange.getException();
    if (failure != null && !arrival.delivery.isSettled() && !arrival.shift.slots().isClosed()) {
      LOG.error("{} is left unsettled: {}", arrival, Texts.rootMessage(failure));
      owner.deliveryIsStranded();
    }
    exchange.setException(null);
  }

  private static void fenced(Arrival arrival) {
    arrival.reason = "the claim had lapsed or the job was cancelled; the result was dropped";
    LOG.warn("{} committed nothing: {}", arrival, arrival.reason);
  }

  private static void report(Arrival arrival, Failure failure, boolean held, Throwable thrown) {
    String error = Texts.oneLine(failure.error()) + origin(thrown);
    String delay = Durations.format(failure.delay());
    if (!held) {
      LOG.warn("{} failed after its claim had ended: {}", arrival, error);
      return;
    }
    arrival.shift.observer().failed(arrival.queue(), failure.outcome());
    switch (failure.outcome()) {
      case FAILED -> LOG.warn("{} failed, and runs again in {}: {}", arrival, delay, error);
      case POSTPONED -> LOG.debug("{} runs again in {}: {}", arrival, delay, error);
      case DEAD, REFUSED -> LOG.warn("{} is dead: {}", arrival, error);
    }
    LOG.debug("{} threw", arrival, thrown);
  }

  /** Where a failure that the route did not intend came from; its whole trace is at debug level. */
  private static String origin(Throwable thrown) {
    StackTraceElement[] trace = thrown.getStackTrace();
    boolean intended = thrown.getClass().getName().startsWith("io.waybill.");
    return intended || thrown instanceof TimeoutException || trace.length == 0
        ? ""
        : " (at " + trace[0] + ")";
  }

  private static Arrival arrival(Exchange exchange) {
    return exchange.getProperty(ARRIVAL, Arrival.class);
  }

  private static Throwable caught(Exchange exchange) {
    Throwable caught = (Throwable) exchange.getProperty(ExchangePropertyKey.EXCEPTION_CAUGHT);
    return caught instanceof JobThreads.Threw threw ? threw.thrown : caught;
  }
}
