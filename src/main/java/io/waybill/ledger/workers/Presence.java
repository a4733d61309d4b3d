package io.waybill.ledger.workers;

import io.waybill.job.StepTable;
import io.waybill.ledger.db.IndexedConnections;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Pooler;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Schema;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.db.Transaction;
import io.waybill.ledger.waits.StoredStops;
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
 * look dead. Between heartbeats the connection listens, unless it leads through a pooler. While the
 * server refuses that connection, the pool serves.
 */
public final class Presence implements AutoCloseable {
  /** Starts the trouble of a queue that has no consumer because its worker has no broker. */
  public static final String NO_BROKER = "it waits for the broker: ";

  private static final Sql HEARTBEAT = Sql.of(Presence.class, "heartbeat");
  private static final Sql SIGN_OFF = Sql.of(Presence.class, "sign-off");
  private static final Duration POLL = Duration.ofSeconds(1);

  /**
   * One queue of the worker: how many deliveries it takes and has yet to claim, what is wrong or
   * empty, and its waiting steps.
   */
  public record QueueReport(
      String queue, int prefetch, int waiting, String trouble, List<StepTable.Step> steps) {}

  /**
   * What a heartbeat learns.
   *
   * @param toRestore the queues that should have this worker's options again
   * @param upgradeWaits a newer release waits for this worker to leave
   */
  public record Answer(Set<String> paused, Set<String> toRestore, boolean upgradeWaits) {}

  private final Ledger ledger;
  private final long worker;
  private final String name;
  private final Duration lapse;
  private @Nullable Connection connection;
  private boolean listening;

  /** The last heartbeat succeeded. Otherwise a sign-off would only hold up the stop. */
  private boolean signedOn;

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

  /**
   * Keeps {@code claims} alive for one more lapse. {@code blocked} is empty unless the broker
   * blocks its publishes.
   */
  public Answer beat(List<Long> claims, List<QueueReport> queues, String blocked) {
    Parameters report =
        new Parameters()
            .with("worker", worker)
            .with("name", name)
            .with("blocked", blocked)
            .with("version", Schema.VERSION)
            .with("lapse", lapse.toMillis())
            .numbers("claims", claims, claim -> claim)
            .texts("queues", queues, QueueReport::queue)
            .numbers("prefetches", queues, QueueReport::prefetch)
            .numbers("waiting", queues, QueueReport::waiting)
            .texts("troubles", queues, QueueReport::trouble)
            .with(
                "steps",
                queues.stream()
                    .flatMap(
                        each ->
                            each.steps().stream()
                                .map(step -> StoredStops.announce(each.queue(), step)))
                    .toArray(String[]::new));
    signedOn = false;
    List<Row> rows = run(HEARTBEAT, report);
    signedOn = true;
    new Schema(ledger).refuseIfNewer(rows.get(0).integer("applied"));
    return new Answer(
        rows.stream()
            .filter(row -> row.textOrNull("paused") != null)
            .map(row -> row.text("paused"))
            .collect(Collectors.toSet()),
        rows.get(0).has("to_restore")
            ? Set.of(rows.get(0).text("to_restore").split(" "))
            : Set.of(),
        rows.get(0).integer("wanted") > Schema.VERSION);
  }

  /**
   * Waits for notices on the channel {@code waybill}: {@code due}, {@code waits} or {@code queues}.
   */
  public Set<String> listen(Duration most) {
    Connection open = connection;
    if (open == null || !listening) {
      return poll(most);
    }
    try {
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
  public synchronized void close() {
    if (signedOn) {
      signedOn = false;
      run(SIGN_OFF, new Parameters().with("worker", worker));
    }
    Connection open = connection;
    connection = null;
    if (open != null) {
      try (open;
          Statement statement = open.createStatement()) {
        if (listening) {
          statement.execute("unlisten waybill");
        }
      } catch (SQLException e) {
        throw ledger.explain(e);
      }
    }
  }

  private List<Row> run(Sql sql, Parameters parameters) {
    try {
      return sql.run(IndexedConnections.unindexed(connection()), parameters);
    } catch (SQLException e) {
      boolean refused = connection == null && !isServerAway(e);
      disconnect();
      if (!refused) {
        throw ledger.explain(e);
      }
    }
    // A server that is full keeps the pool's connections, on which running jobs can still commit.
    try (Transaction pooled = ledger.beginOwn()) {
      pooled.giveUpAfter(silence());
      List<Row> rows = ledger.query(sql, parameters);
      pooled.commit();
      return rows;
    }
  }

  /** Then a wait for the pool would only delay the first heartbeat after the server's return. */
  private static boolean isServerAway(SQLException login) {
    String state = login.getSQLState();
    return state == null || state.startsWith("080") || state.startsWith("57");
  }

  /** Short enough to notice a silent connection and take another before the claims lapse. */
  private Duration silence() {
    return Duration.ofMillis(Math.max(2000, lapse.toMillis() / 3));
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
      connection.setNetworkTimeout(Runnable::run, (int) silence().toMillis());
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
