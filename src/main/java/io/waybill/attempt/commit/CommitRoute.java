package io.waybill.attempt.commit;

import io.waybill.attempt.Attempt;
import io.waybill.attempt.Failures;
import io.waybill.attempt.JobThreads;
import io.waybill.attempt.body.JobExchanges;
import io.waybill.attempt.checkpoint.Checkpoints;
import io.waybill.attempt.checkpoint.CostlySteps;
import io.waybill.ledger.claim.QueueLedger;
import io.waybill.ledger.claim.QueueLedger.Commit;
import io.waybill.ledger.db.JdbcSteps.Statement;
import io.waybill.ledger.db.Transaction;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Producer;
import org.apache.camel.support.service.ServiceHelper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The user's {@code onCommit} route, run in the transaction that commits a result. Through an
 * outage the result is kept and the transaction is repeated.
 */
public final class CommitRoute {
  private static final Logger LOG = LoggerFactory.getLogger(CommitRoute.class);

  /** For a route that hangs outside SQL. Longer than every wait for the database, added up. */
  private static final Duration LIMIT = Duration.ofMinutes(3);

  /**
   * A database that passes the fence and then fails this often, over about ten minutes, is not
   * away: something in the route is at fault.
   */
  private static final int MAX_SETBACKS = 25;

  /** After longer in line, the job may well have been cancelled, and its route should not run. */
  private static final Duration FENCE_HOLDS = Duration.ofSeconds(1);

  private static final long FIRST_PAUSE_MILLIS = 250;
  private static final long LONGEST_PAUSE_MILLIS = 30_000;

  /** What the main route has left: its exchange, with the result as the body, and its done row. */
  public record Result(Exchange exchange, QueueLedger.Done done, Checkpoints checkpoints) {}

  private final QueueLedger ledger;
  private final JobThreads threads;
  private final CommitLine line;
  private final Producer route;

  public CommitRoute(CamelContext context, String uri, QueueLedger ledger, JobThreads threads)
      throws Exception {
    this.ledger = ledger;
    this.threads = threads;
    line = new CommitLine(ledger.commitsAtOnce(), threads.executor());
    Endpoint endpoint = context.getEndpoint(uri);
    if (context.getRoutes().stream().noneMatch(each -> endpoint.equals(each.getEndpoint()))) {
      throw new BadInput("onCommit=" + uri + " names no route; define one from that endpoint");
    }
    CostlySteps.refuseInCommit(context, uri);
    route = endpoint.createProducer();
    ServiceHelper.startService(route);
  }

  /** Never gives {@link Commit.Again}. Fails, rolled back, if the user's route does. */
  public CompletableFuture<Commit> commit(Attempt attempt, Result result, Statement done) {
    Tries tries = new Tries(attempt, result, done);
    tries.start();
    return tries.outcome;
  }

  public void stop() {
    ServiceHelper.stopService(route);
  }

  /** One job's tries, one after the other. No thread is held between them. */
  private final class Tries {
    final CompletableFuture<Commit> outcome = new CompletableFuture<>();
    private final Attempt attempt;
    private final Result result;
    private final Statement done;
    private int setbacks;

    Tries(Attempt attempt, Result result, Statement done) {
      this.attempt = attempt;
      this.result = result;
      this.done = done;
    }

    void start() {
      var unused =
          ledger
              .fence(result.done().claim())
              .thenCompose(
                  ended -> ended.map(CompletableFuture::completedFuture).orElseGet(this::lineUp))
              .whenComplete((commit, failure) -> line.afterwards(() -> tried(commit, failure)));
    }

    private void tried(@Nullable Commit commit, @Nullable Throwable failure) {
      if (failure != null) {
        outcome.completeExceptionally(failure);
      } else if (commit instanceof Commit.Again) {
        long pause = FIRST_PAUSE_MILLIS << Math.max(0, setbacks - 1);
        CompletableFuture.delayedExecutor(
                Math.min(pause, LONGEST_PAUSE_MILLIS), TimeUnit.MILLISECONDS, Runnable::run)
            .execute(this::start);
      } else {
        outcome.complete(commit);
      }
    }

    private CompletableFuture<Commit> lineUp() {
      long fencedNanos = System.nanoTime();
      return threads.run(
          attempt,
          LIMIT,
          () -> {
            Optional<Commit> ended =
                System.nanoTime() - fencedNanos < FENCE_HOLDS.toNanos()
                    ? Optional.empty()
                    : attempt.clock().await(ledger.fence(result.done().claim()));
            return ended.isPresent() ? ended.get() : tryOnce();
          },
          line);
    }

    private Commit tryOnce() throws Exception {
      Commit commit;
      try {
        commit = ledger.commitWith(this::write, result.done(), done);
      } catch (Exception e) {
        // After the rollback, since the transaction holds the job's lock.
        result.checkpoints().failed(e);
        throw e;
      }
      Exception setback = commit instanceof Commit.Again again ? again.setback() : null;
      if (setback != null) {
        if (++setbacks == MAX_SETBACKS) {
          throw setback;
        } else if (setbacks == 2) {
          LOG.warn(
              "{} keeps its result, and repeats onCommit: {}", attempt, Texts.rootMessage(setback));
        }
      }
      return commit;
    }

    private void write(@Nullable Transaction transaction) throws Exception {
      Exchange exchange = result.exchange().copy();
      // A stop in the main route must not also skip this one.
      exchange.setRouteStop(false);
      if (transaction != null) {
        JoiningEndpoint.enlist(exchange, transaction);
      }
      JobExchanges.nameJob(exchange.getMessage(), attempt.claim());
      attempt.span().handTo(exchange);
      route.process(exchange);
      Failures.throwIfAny(exchange);
    }
  }
}
