package io.waybill.attempt;

import io.waybill.consume.Arrival;
import io.waybill.job.JobState;
import io.waybill.ledger.db.JdbcSteps;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Transaction;
import io.waybill.ledger.jobs.Dispositions;
import io.waybill.ledger.jobs.Dispositions.Done;
import io.waybill.runtime.Halt;
import io.waybill.runtime.ServerFailure;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The disposition of an {@code onCommit} job, in a transaction of its own: fence, the user's route,
 * the done update, commit. Through an outage the result is kept and the transaction is repeated.
 */
public final class CommitRoute {
  private static final Logger LOG = LoggerFactory.getLogger(CommitRoute.class);

  /** Longer than the statement timeout that the fence sets, so that silence means an outage. */
  private static final Duration SILENCE = Duration.ofSeconds(35);

  /** For a route that hangs outside SQL. Longer than every wait for the database, added up. */
  private static final Duration LIMIT = Duration.ofMinutes(3);

  /**
   * A database that passes the fence and then fails this often, over about ten minutes, is not
   * away: something in the route is at fault.
   */
  private static final int MAX_SETBACKS = 25;

  private static final long FIRST_PAUSE_MILLIS = 250;
  private static final long LONGEST_PAUSE_MILLIS = 30_000;

  private enum Try {
    COMMITTED,
    FENCED,
    AGAIN
  }

  private final Ledger ledger;
  private final Dispositions dispositions;
  private final JobThreads threads;
  private final Producer route;

  public CommitRoute(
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
  public CompletableFuture<Boolean> commit(Arrival arrival, JdbcSteps.Statement done) {
    Commit commit = new Commit(arrival, done);
    commit.start();
    return commit.held;
  }

  public void stop() {
    ServiceHelper.stopService(route);
  }

  /** One job's tries, one after the other. No thread is held between them. */
  private final class Commit {
    final CompletableFuture<Boolean> held = new CompletableFuture<>();
    private final Arrival arrival;
    private final JdbcSteps.Statement done;
    private int setbacks;

    Commit(Arrival arrival, JdbcSteps.Statement done) {
      this.arrival = arrival;
      this.done = done;
    }

    void start() {
      var unused =
          threads
              .run(arrival, LIMIT, this::tryOnce)
              .whenComplete(
                  (outcome, failure) -> {
                    if (failure != null) {
                      held.completeExceptionally(failure);
                    } else if (outcome == Try.AGAIN) {
                      long pause = FIRST_PAUSE_MILLIS << Math.max(0, setbacks - 1);
                      CompletableFuture.delayedExecutor(
                              Math.min(pause, LONGEST_PAUSE_MILLIS),
                              TimeUnit.MILLISECONDS,
                              Runnable::run)
                          .execute(this::start);
                    } else {
                      held.complete(outcome == Try.COMMITTED);
                    }
                  });
    }

    private Try tryOnce() throws Exception {
      Transaction transaction;
      try {
        transaction = ledger.begin();
      } catch (ServerFailure away) {
        return Try.AGAIN;
      }
      try (transaction) {
        Optional<JobState> state;
        try {
          transaction.giveUpAfter(SILENCE);
          state = dispositions.fence(arrival.claim());
        } catch (ServerFailure away) {
          if (!away.isOutage()) {
            throw away;
          }
          ledger.discardIdleConnections();
          return Try.AGAIN;
        }
        if (state.isEmpty()) {
          return Try.FENCED;
        }
        // Done already means that an earlier try committed, and its reply was lost.
        return state.get() == JobState.DONE ? Try.COMMITTED : write(transaction);
      }
    }

    private Try write(Transaction transaction) throws Exception {
      try {
        UserRoute.process(route, exchange(transaction));
        // Checked, and last: after an error that the route swallowed, commit rolls back silently.
        if (!markDone()) {
          // Cancelled, lapsed, or done by an earlier try that was still committing: the fence
          // knows.
          return Try.AGAIN;
        }
        transaction.commit();
        return Try.COMMITTED;
      } catch (Exception e) {
        Halt.ifOutOfMemory(e);
        if (!transaction.isOutage(e) || ++setbacks == MAX_SETBACKS) {
          throw e;
        }
        if (setbacks == 2) {
          LOG.warn("{} keeps its result, and repeats onCommit: {}", arrival, Texts.rootMessage(e));
        }
        return Try.AGAIN;
      }
    }

    private boolean markDone() throws Exception {
      try {
        Done result = new Done(arrival.claim(), arrival.result().json());
        return !done.run(dispositions.doneOnce(result)).isEmpty();
      } catch (Exception | OutOfMemoryError e) {
        ledger.haltIfUnmendable(e);
        throw e;
      }
    }

    private Exchange exchange(Transaction transaction) throws Exception {
      Exchange exchange = arrival.result().exchange().copy();
      // A stop in the main route must not also skip this one.
      exchange.setRouteStop(false);
      JoiningEndpoint.enlist(exchange, transaction);
      UserRoute.nameJob(exchange.getMessage(), arrival.claim());
      return exchange;
    }
  }
}
