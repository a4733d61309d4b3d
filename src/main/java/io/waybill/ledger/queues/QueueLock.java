package io.waybill.ledger.queues;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * One process's sole use of a queue, among those that ask for it. It ends with the process, however
 * that dies. It is a transaction's lock, because a pooler would keep a session's.
 */
public final class QueueLock implements AutoCloseable {
  private static final Sql LOCK = Sql.of(QueueLock.class, "lock-queue");

  private final Ledger ledger;
  private final String queue;
  private final Connection connection;

  public QueueLock(Ledger ledger, String queue) {
    this.ledger = ledger;
    this.queue = queue;
    try {
      connection = ledger.unpooled(/* autoCommit= */ false);
    } catch (SQLException e) {
      throw ledger.explain(e);
    }
  }

  /** False while another has it. */
  public boolean take() {
    try (Statement statement = connection.createStatement()) {
      boolean locked =
          LOCK.run(connection, new Parameters().with("queue", queue)).get(0).flag("locked");
      // Last, since a query would keep its snapshot, and hold up every vacuum.
      statement.execute("set local idle_in_transaction_session_timeout = 0");
      return locked;
    } catch (SQLException e) {
      throw ledger.explain(e);
    }
  }

  @Override
  public void close() {
    try (connection) {
      connection.rollback();
    } catch (SQLException alreadyGone) {
      // The lock went with the connection.
    }
  }
}
