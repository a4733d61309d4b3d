package io.waybill.ledger.jobs;

import io.waybill.ledger.db.IndexedConnections;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Pooler;
import io.waybill.ledger.db.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/**
 * One worker's row in the ledger, kept on a connection of its own so that no busy pool can make it
 * look dead. Between heartbeats the connection listens, unless it leads through a pooler. For use
 * by one thread.
 */
public final class Presence implements AutoCloseable {
  private static final Sql HEARTBEAT = Sql.of(Presence.class, "heartbeat");
  private static final Sql SIGN_OFF = Sql.of(Presence.class, "sign-off");
  private static final Duration POLL = Duration.ofSeconds(1);

  /** One queue of the worker: its unclaimed deliveries, and what is wrong, or empty. */
  public record QueueReport(String queue, int waiting, String trouble) {}

  private final Ledger ledger;
  private final long worker;
  private final String name;
  private final Duration lapse;
  private @Nullable Connection connection;
  private boolean listening;
  private long polledNanos = System.nanoTime();

  public Presence(Ledger ledger, long worker, String name, Duration lapse) {
    this.ledger = ledger;
    this.worker = worker;
    this.name = name;
    this.lapse = lapse;
    ledger.serveWorker();
  }

  public Duration lapse() {
    return lapse;
  }

  /** Keeps {@code claims} alive for one more lapse, and returns the queues that are paused. */
  public Set<String> beat(List<Long> claims, List<QueueReport> queues) {
    Parameters report =
        new Parameters()
            .with("worker", worker)
            .with("name", name)
            .with("lapse", lapse.toMillis())
            .numbers("claims", claims, claim -> claim)
            .texts("queues", queues, QueueReport::queue)
            .numbers("waiting", queues, QueueReport::waiting)
            .texts("troubles", queues, QueueReport::trouble);
    try {
      return HEARTBEAT.run(IndexedConnections.unindexed(connection()), report).stream()
          .map(row -> row.text("name"))
          .collect(Collectors.toSet());
    } catch (SQLException e) {
      disconnect();
      throw ledger.explain(e);
    }
  }

  /** Waits for notices on the channel {@code waybill}: {@code due}, or {@code queues}. */
  public Set<String> listen(Duration most) {
    try {
      Connection open = connection();
      if (!listening) {
        return poll(most);
      }
      PGNotification[] notices =
          open.unwrap(PGConnection.class).getNotifications((int) Math.max(1, most.toMillis()));
      return Arrays.stream(notices).map(PGNotification::getParameter).collect(Collectors.toSet());
    } catch (SQLException e) {
      disconnect();
      throw ledger.explain(e);
    }
  }

  /** Removes the worker's row, and those of workers long dead. */
  @Override
  public void close() {
    Connection open = connection;
    if (open != null) {
      try (open;
          Statement statement = open.createStatement()) {
        SIGN_OFF.run(IndexedConnections.unindexed(open), new Parameters().with("worker", worker));
        if (listening) {
          statement.execute("unlisten waybill");
        }
      } catch (SQLException e) {
        throw ledger.explain(e);
      }
    }
  }

  /** With no notices to hear, any may have been sent. */
  private Set<String> poll(Duration most) {
    LockSupport.parkNanos(most.toNanos());
    if (System.nanoTime() - polledNanos < POLL.toNanos()) {
      return Set.of();
    }
    polledNanos = System.nanoTime();
    return Set.of("due", "queues");
  }

  private Connection connection() throws SQLException {
    if (connection == null) {
      connection = ledger.unpooled(/* autoCommit= */ true);
      // Short enough to notice a silent connection and make another before the claims lapse.
      connection.setNetworkTimeout(Runnable::run, (int) Math.max(2000, lapse.toMillis() / 3));
      listening = !Pooler.isBehind(connection);
      if (listening) {
        try (Statement statement = connection.createStatement()) {
          statement.execute("listen waybill");
        }
      }
    }
    return connection;
  }

  private void disconnect() {
    try (Connection broken = connection) {
      connection = null;
      if (broken != null) {
        broken.abort(Runnable::run);
      }
    } catch (SQLException alreadyGone) {
      // The failure that led here is the one to report.
    }
  }
}
