package io.waybill.consume;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.waybill.attempt.Attempt;
import io.waybill.attempt.JobThreads;
import io.waybill.attempt.commit.CommitRoute;
import io.waybill.job.Claim;
import io.waybill.job.delivery.Receipt;
import io.waybill.job.delivery.Receipt.Direction;
import io.waybill.job.delivery.Receipt.Settlement;
import io.waybill.job.payload.Footprint;
import io.waybill.job.retry.RetryPolicy;
import io.waybill.job.retry.RetryPolicy.Failure;
import io.waybill.job.retry.Unreadable;
import io.waybill.job.worker.WorkerOptions;
import io.waybill.ledger.claim.QueueLedger;
import io.waybill.ledger.claim.QueueLedger.Commit;
import io.waybill.ledger.claim.QueueLedger.Done;
import io.waybill.ledger.claim.QueueLedger.Failed;
import io.waybill.ledger.db.JdbcSteps;
import io.waybill.ledger.db.JdbcSteps.Statement;
import io.waybill.ledger.waits.ParkingLedger;
import io.waybill.runtime.AsyncStep;
import io.waybill.runtime.BundleRoutes;
import io.waybill.runtime.Halt;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Texts;
import io.waybill.trace.JobSpan;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.Processor;
import org.apache.camel.spi.Registry;
import org.apache.camel.support.SynchronizationAdapter;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The steps that {@code routes/waybill-worker.yaml} names, in its order. */
final class WorkerSteps {
  private static final Logger LOG = LoggerFactory.getLogger(WorkerSteps.class);
  private static final String ARRIVAL = "arrival";
  private static final String CLAIMED = "claimed";
  private static final String WAITS = "waits";
  private static final String DONE = "done";

  private final WorkerParts worker;
  private final QueueLedger jobs;
  private final Admission admission;
  private final Function<Exchange, @Nullable Arrival> pinner;
  private final Runnable onStranded;

  /**
   * @param pinner pins an exchange's delivery, or gives null if no user's route is there to take it
   * @param onStranded told when a delivery could be neither acked nor nacked, so that only closing
   *     its channel frees it
   */
  WorkerSteps(
      WorkerParts worker,
      QueueLedger jobs,
      Function<Exchange, @Nullable Arrival> pinner,
      Runnable onStranded) {
    this.worker = worker;
    this.jobs = jobs;
    this.admission = new Admission(worker, jobs);
    this.pinner = pinner;
    this.onStranded = onStranded;
  }

  void addRoute(CamelContext context, WorkerOptions options) throws Exception {
    Registry beans = context.getRegistry();
    String prefix = "waybill/" + options.queue() + "/";
    beans.bind(prefix + "pin", (Processor) this::pin);
    beans.bind(prefix + "claim", new AsyncStep(this::claim));
    beans.bind(prefix + "run", new AsyncStep(this::run));
    beans.bind(prefix + "commit-parking", JdbcSteps.policy(this::commitParking));
    beans.bind(prefix + "commit-result", JdbcSteps.policy(this::commitResult));
    beans.bind(prefix + "commit-failure", JdbcSteps.policy(this::commitFailure));
    beans.bind(prefix + "ack", (Processor) exchange -> settle(exchange, Settlement.ACK));
    beans.bind(prefix + "nack", (Processor) this::nack);
    BundleRoutes.addWorker(context, options.queue(), options.prefetch());
  }

  private void pin(Exchange exchange) {
    Arrival arrival = pinner.apply(exchange);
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

  private CompletableFuture<?> claim(Exchange exchange) {
    return admission
        .admit(arrival(exchange))
        .thenAccept(
            next -> {
              exchange.setProperty(CLAIMED, next == Admission.Next.RUN);
              exchange.setProperty(DONE, next == Admission.Next.ACK);
              exchange.setRouteStop(next == Admission.Next.LEAVE);
            });
  }

  private CompletableFuture<?> run(Exchange exchange) {
    Arrival arrival = arrival(exchange);
    String tooLarge = Footprint.problem("payload", arrival.footprint);
    if (tooLarge != null) {
      throw new Unreadable(tooLarge);
    }
    Runner runner = arrival.runner;
    Attempt attempt = arrival.attempt();
    byte[] payload = arrival.delivery.envelope().body();
    long start = System.nanoTime();
    return runner
        .threads()
        .run(
            attempt,
            runner.options().timeout(),
            () -> {
              keepTrace(attempt);
              return runner.route().run(attempt, payload, runner.options().keepSteps());
            })
        .whenComplete(
            (result, thrown) -> worker.observer().ran(arrival.queue(), System.nanoTime() - start))
        .thenAccept(
            ending -> {
              arrival.ending = ending;
              exchange.setProperty(WAITS, ending instanceof UserRoute.Waiting);
            });
  }

  /**
   * Before the route, so that the next attempt finds the trace however this one ends. A group's
   * {@code then} job takes it from there too, and not from headers.
   */
  private void keepTrace(Attempt attempt) throws Exception {
    Claim claim = attempt.claim();
    JobSpan span = attempt.span();
    String trace =
        (claim.trace() == null && claim.owners().group() != 0) || span.isRoot()
            ? span.toStore()
            : null;
    if (trace != null) {
      attempt.clock().waiting(jobs.keepTrace(claim, trace).exceptionally(lost -> null)::get);
    }
  }

  private AsyncStep.Start commitParking(Statement park) {
    Function<ParkingLedger.Parked, CompletableFuture<Boolean>> group =
        jobs.parking().parkings(park);
    return exchange -> {
      Arrival arrival = arrival(exchange);
      return group
          .apply(arrival.parked())
          .thenAccept(
              held -> {
                LOG.debug(
                    "{} {}",
                    arrival,
                    held ? "is parked" : "reached a wait after its claim had ended");
                if (held) {
                  worker.observer().parked(arrival.queue());
                }
                worker.wakeWaits().run();
                arrival.held = held;
                arrival.reason = held ? "parked" : "";
                ended(arrival, held ? "parked" : "dropped");
              });
    };
  }

  private AsyncStep.Start commitResult(Statement done) {
    Function<Done, CompletableFuture<Commit>> group = jobs.results(done);
    return exchange -> {
      Arrival arrival = arrival(exchange);
      CommitRoute onCommit = arrival.runner.onCommit();
      long start = System.nanoTime();
      CompletableFuture<Commit> committed =
          onCommit == null
              ? group.apply(arrival.result().done())
              : onCommit.commit(arrival.attempt(), arrival.result(), done);
      return committed.thenAccept(
          commit -> {
            if (commit instanceof Commit.Held held) {
              arrival.held = true;
              arrival.finishedAt = held.finishedAt();
              exchange.setProperty(DONE, true);
              ended(arrival, "done");
              worker.observer().done(arrival.queue(), System.nanoTime() - start);
            } else {
              arrival.reason =
                  "the claim had lapsed or the job was cancelled; the result was dropped";
              ended(arrival, "dropped");
              LOG.warn("{} committed nothing: {}", arrival, arrival.reason);
            }
          });
    };
  }

  private AsyncStep.Start commitFailure(Statement fail) {
    Function<Failed, CompletableFuture<Boolean>> group = jobs.failures(fail);
    return exchange -> {
      Arrival arrival = arrival(exchange);
      Throwable thrown = caught(exchange);
      if (thrown instanceof JobThreads.Stopped || worker.ledger().halt().cause().isPresent()) {
        // A stop hands the job back, a halt lets it lapse, and the delivery goes with its channel.
        ended(arrival, "stopped");
        exchange.setRouteStop(true);
        return completedFuture(null);
      }
      Claim claim = arrival.attempt().claim();
      double jitter = ThreadLocalRandom.current().nextDouble();
      Failure failure =
          arrival.runner.options().retry().judge(thrown, arrival.attempt().failures(), jitter);
      return group
          .apply(new Failed(claim, failure, arrival.attempt().steps().origin(thrown)))
          .thenAccept(held -> report(arrival, failure, held, thrown));
    };
  }

  private void nack(Exchange exchange) {
    if (arrival(exchange).attempt == null
        && exchange.getProperty(ExchangePropertyKey.EXCEPTION_CAUGHT) != null) {
      // The ledger has not answered for this delivery, so it is not Waybill's to settle.
      exchange.setException(caught(exchange));
      return;
    }
    settle(exchange, Settlement.NACK);
    worker.wakeRelay().run();
  }

  private void settle(Exchange exchange, Settlement how) {
    Arrival arrival = arrival(exchange);
    Receipt receipt = arrival.delivery.settle(how, arrival.seq, Direction.DELIVERY, arrival.reason);
    worker.observer().settled(arrival.queue(), receipt);

    if (arrival.seq != 0) {
      jobs.record(receipt, arrival.finishedAt);
    }
  }

  private void finish(Exchange exchange, Arrival arrival) {
    if (arrival.attempt != null) {
      // Before its slot is free, after which a stop may send the last spans.
      arrival.attempt.span().close();
    }
    admission.release(arrival);
    if (arrival.attempt != null) {
      arrival.attempt.end();
      makeWay(arrival.attempt.claim(), arrival.held);
    }
    Exception failure = exchange.getException();
    if (failure != null && !arrival.delivery.isSettled() && !arrival.runner.limiter().isClosed()) {
      LOG.error("{} is left unsettled: {}", arrival, Texts.rootMessage(failure));
      onStranded.run();
    }
    exchange.setException(null);
  }

  /** For whatever waited for the attempt's end: a parent, a group, or the next job's turn. */
  private void makeWay(Claim claim, boolean held) {
    if (claim.isAwaited()) {
      worker.wakeWaits().run();
    }
    if (claim.owners().tenant() != null && !held) {
      var unused = jobs.letGo(claim).thenRun(worker.wakeRelay());
    } else if (claim.owners().tookTurn()) {
      worker.madeRoom().accept(claim.queue());
    }
  }

  private void report(Arrival arrival, Failure failure, boolean held, Throwable thrown) {
    String error = Texts.oneLine(failure.error()) + origin(thrown);
    String delay = Durations.format(failure.delay());
    arrival.held = held;
    ended(arrival, held ? failure.outcome().name().toLowerCase(Locale.ROOT) : "dropped");
    if (failure.outcome() != RetryPolicy.Outcome.POSTPONED) {
      arrival.attempt().span().fail(thrown);
    }
    if (!held) {
      LOG.warn("{} failed after its claim had ended: {}", arrival, error);
      return;
    }
    if (failure.callWait() != null) {
      worker.wakeWaits().run();
    }
    worker.observer().failed(arrival.queue(), failure.outcome());
    switch (failure.outcome()) {
      case FAILED -> LOG.warn("{} failed, and runs again in {}: {}", arrival, delay, error);
      case POSTPONED -> LOG.debug("{} runs again in {}: {}", arrival, delay, error);
      case INTERRUPTED -> LOG.warn("{} was interrupted: {}", arrival, error);
      case DEAD, REFUSED -> LOG.warn("{} is dead: {}", arrival, error);
    }
    LOG.debug("{} threw", arrival, thrown);
  }

  private static void ended(Arrival arrival, String outcome) {
    arrival.attempt().span().with("waybill.outcome", outcome);
  }

  /** Where a failure that the route did not intend came from; its whole trace is at debug level. */
  private static String origin(Throwable thrown) {
    return Texts.causes(thrown).stream()
        // The trace of Camel's own exception points only into Camel.
        .filter(cause -> !cause.getClass().getName().startsWith("org.apache.camel."))
        .findFirst()
        .filter(cause -> !cause.getClass().getName().startsWith("io.waybill."))
        .filter(cause -> !(cause instanceof TimeoutException))
        .flatMap(cause -> Arrays.stream(cause.getStackTrace()).findFirst())
        .map(frame -> " (at " + frame + ")")
        .orElse("");
  }

  private static Arrival arrival(Exchange exchange) {
    return exchange.getProperty(ARRIVAL, Arrival.class);
  }

  private static Throwable caught(Exchange exchange) {
    Throwable caught = (Throwable) exchange.getProperty(ExchangePropertyKey.EXCEPTION_CAUGHT);
    Halt.ifOutOfMemory(caught);
    return caught instanceof JobThreads.Threw threw ? threw.thrown : caught;
  }
}
