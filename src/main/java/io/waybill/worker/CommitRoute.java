package io.waybill.worker;

import io.waybill.job.BadInput;
import io.waybill.job.JobState;
import io.waybill.job.ServerFailure;
import io.waybill.job.Texts;
import io.waybill.ledger.Dispositions;
import io.waybill.ledger.Dispositions.Done;
import io.waybill.ledger.Ledger;
import io.waybill.ledger.Transaction;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Producer;
import org.apache.camel.support.service.ServiceHelper;

/**
 * The disposition of an {@code onCommit} job, in a transaction of its own: fence, the user's route,
 * the done update, commit. Through an outage the result is kept and the transaction is repeated.
 */
final class CommitRoute {
  /** Longer than the statement timeout that the fence sets, so that silence means an outage. */
  private static final Duration SILENCE = Duration.ofSeconds(35);

  /** For a route that hangs outside SQL. Longer than every wait for the database, added up. */
  private static final Duration LIMIT = Duration.ofMinutes(3);

  /** The server ends a transaction that is idle this long, which looks like an outage. */
  private static final Duration IDLE = Duration.ofSeconds(20);

  private static final int MAX_SLOW_TRIES = 3;
  private static final Executor SOON =
      CompletableFuture.delayedExecutor(250, TimeUnit.MILLISECONDS);

  private enum Try {
    COMMITTED,
    FENCED,
    OUTAGE,
    /** The connection was lost after the route had been slow. */
    SLOW
  }

  private final Ledger ledger;
  private final Dispositions dispositions;
  private final JobThreads threads;
  private final Producer route;

  CommitRoute(
      CamelContext context,
      String uri,
      Ledger ledger,
      Dispositions dispositions,
      JobThreads threads)
      throws Exception {
    this.ledger = ledger;
    this.dispositions = dispositions;
    this.threads = threads;
    Endpoint endpoint = context.getEndpoint(uri);
    if (context.getRoutes().stream().noneMatch(each -> endpoint.equals(each.getEndpoint()))) {
      throw new BadInput("onCommit=" + uri + " names no route; define one from that endpoint");
    }
    route = endpoint.createProducer();
    ServiceHelper.startService(route);
  }

  /** Gives false if the claim no longer holds. Fails, rolled back, if the user's route does. */
  CompletableFuture<Boolean> commit(Arrival arrival, Steps.Statement done) {
    return commit(arrival, done, 0);
  }

  void stop() {
    ServiceHelper.stopService(route);
  }

  private CompletableFuture<Boolean> commit(Arrival arrival, Steps.Statement done, int slowTries) {
    if (slowTries == MAX_SLOW_TRIES) {
      return CompletableFuture.failedFuture(
          new IllegalStateException("the onCommit route left its transaction idle for over 20s"));
    }
    return threads
        .run(arrival, LIMIT, () -> tryOnce(arrival, done))
        .thenCompose(
            outcome ->
                switch (outcome) {
                  case COMMITTED, FENCED ->
                      CompletableFuture.completedFuture(outcome == Try.COMMITTED);
                  case OUTAGE, SLOW ->
                      CompletableFuture.supplyAsync(
                              () -> outcome == Try.SLOW ? slowTries + 1 : slowTries, SOON)
                          .thenCompose(slow -> commit(arrival, done, slow));
                });
  }

  private Try tryOnce(Arrival arrival, Steps.Statement done) throws Exception {
    Transaction transaction;
    try {
      transaction = ledger.begin();
    } catch (ServerFailure away) {
      return Try.OUTAGE;
    }
    try (transaction) {
      Optional<JobState> state;
      try {
        transaction.giveUpAfter(SILENCE);
        state = dispositions.fence(arrival.claim());
      } catch (ServerFailure away) {
        return Try.OUTAGE;
      }
      if (state.isEmpty()) {
        return Try.FENCED;
      }
      // Done already means that an earlier try committed, and its reply was lost.
      return state.get() == JobState.DONE ? Try.COMMITTED : write(arrival, done, transaction);
    }
  }

  private Try write(Arrival arrival, Steps.Statement done, Transaction transaction)
      throws Exception {
    long start = System.nanoTime();
    try {
      UserRoute.process(route, exchange(arrival, transaction));
      // Checked, and last: after an error that the route swallowed, commit rolls back silently.
      Done result = new Done(arrival.claim(), arrival.result().json());
      if (done.run(dispositions.done(List.of(result))).isEmpty()) {
        return Try.FENCED;
      }
      transaction.commit();
      return Try.COMMITTED;
    } catch (Exception e) {
      if (!transaction.isOutage(e)) {
        throw e;
      }
      boolean silence = Texts.causes(e).stream().anyMatch(SocketTimeoutException.class::isInstance);
      return !silence && System.nanoTime() - start > IDLE.toNanos() ? Try.SLOW : Try.OUTAGE;
    }
  }

  private static Exchange exchange(Arrival arrival, Transaction transaction) throws Exception {
    Exchange exchange = arrival.result().exchange().copy();
    // A stop in the main route must not also skip this one.
    exchange.setRouteStop(false);
    JoiningEndpoint.enlist(exchange, transaction);
    UserRoute.nameJob(exchange.getMessage(), arrival.claim());
    return exchange;
  }
}
