package io.waybill.ledger.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.payload.Format;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Schema;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.queues.Queues;
import io.waybill.support.Database;
import io.waybill.support.Patience;
import io.waybill.support.Servers;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The statements that give turns and end waits, with no broker. */
class TurnLedgerIT {
  private static final int MANY = 3000;
  private static final String TURNS =
      "select count(*) from waybill.lease_jobs('%1$s', waybill.take_turns('%1$s'), false)";
  private static final String READ =
      """
      select sum(pg_stat_get_xact_tuples_returned(oid)) from pg_class
      where relnamespace = 'waybill'::regnamespace and relkind in ('r', 'i')
      """;

  private final Database db = Servers.shared().freshDatabase();
  private final Ledger ledger = Ledger.at(db.url());
  private int stored;

  @BeforeEach
  void prepare() {
    new Schema(ledger).migrate();
    for (String queue : List.of("free", "capped", "ordered")) {
      new Queues(ledger).register(queue, Format.JSON, true, null);
    }
    db.execute(
        "select waybill.share_queue('capped', 2, false), waybill.share_queue('ordered', null, true)");
    db.execute(
        """
        insert into waybill.worker (id, name, seen_at, alive_until, steady_since, claims, queues, waiting, troubles, prefetches, version)
        values (1, 'w', now(), 'infinity', now(), '{}', '{free,capped,ordered}', '{0,0,0}', '{"","",""}', '{8,8,8}', 1)
        """);
  }

  @AfterEach
  void close() {
    ledger.close();
    db.close();
  }

  @Test
  void turnsAndWakesReadNoBacklogHistoryOrParkedJobWhateverTheStatistics() throws Exception {
    try (Connection connection = db.connect();
        Statement relay = connection.createStatement()) {
      relay.execute(
          "set enable_seqscan = off; set jit = off; set plan_cache_mode = force_generic_plan");
      // Its plans are made now, for tables that are all but empty.
      rowsReadByARound(relay);
      for (String queue : List.of("free", "capped", "ordered")) {
        store(queue, "queued", MANY, "null");
        store(queue, "pending", MANY, "case n % 2 when 0 then 'a' else 'of-' || n end");
      }
      db.execute(
          "select count(*) from waybill.finish(array(select seq from waybill.live where seq % 4 = 0), 'cancelled', '{}', null, null)");
      db.execute(
          "update waybill.live set state = 'parked', dispatch_at = 'infinity', wait_kind = 'signal',"
              + " wait_key = 'approval', wait_since = now() where state = 'queued' and seq % 4 = 1");
      for (int round = 0; round < 3; round++) {
        // These pass the rows that the changes above have left dead, and the notes of the new
        // tenants.
        rowsReadByARound(relay);
      }
      assertThat(rowsReadByARound(relay)).isLessThan(MANY / 4);
      db.execute("analyze");
      rowsReadByARound(relay);
      assertThat(rowsReadByARound(relay)).isLessThan(MANY / 4);
    }
  }

  @Test
  void relayThatKeepsOneQueuesTurnsHoldsUpNoOtherRelay() throws Exception {
    store("free", "pending", 20, "'a'");
    store("capped", "pending", 20, "'a'");
    try (Connection frozen = db.connect();
        Statement statement = frozen.createStatement()) {
      frozen.setAutoCommit(false);
      statement.execute("set local idle_in_transaction_session_timeout = '1min'");
      statement.execute(TURNS.formatted("free"));

      assertThat(db.number(TURNS.formatted("free"))).isZero();
      assertThat(db.number(TURNS.formatted("capped"))).isEqualTo(2);
      frozen.rollback();
    }
    assertThat(db.number(TURNS.formatted("free"))).isEqualTo(8);
  }

  /** The jobs that are out end, and others get their turns. */
  private long rowsReadByARound(Statement relay) throws SQLException {
    db.execute(
        """
        select count(*) from waybill.finish(
          array(select seq from waybill.live where lane is not null and dispatch_at is null), 'cancelled', '{}', null, null)
        """);
    db.execute("update waybill.queue_turn set were_out = 0, recent = 0");
    db.execute(
        "insert into waybill.wait_note (job) select max(seq) from waybill.live where state = 'parked'");
    for (String queue : List.of("free", "capped", "ordered")) {
      store(queue, "pending", 2, "'a'");
    }
    // An open transaction in any database of the server keeps dead index entries from being
    // skipped.
    long latest = db.number("select txid_current()");
    Patience.until(
        "older transactions to end",
        () -> db.number("select txid_snapshot_xmin(txid_current_snapshot())") > latest);
    relay.execute("begin");
    long before = number(relay, READ);
    relay.execute(Sql.of(Dispatches.class, "next-due").text());
    relay.execute("select waybill.end_waits()");
    for (String queue : List.of("free", "capped", "ordered")) {
      relay.execute("select waybill.sort_due('%s', '{}')".formatted(queue));
      assertThat(number(relay, TURNS.formatted(queue))).isPositive();
    }
    long read = number(relay, READ) - before;
    relay.execute("commit");
    return read;
  }

  /** {@code tenant} is an SQL expression of the job's number, {@code n}. */
  private void store(String queue, String start, int jobs, String tenant) {
    db.execute(
        """
        select count(*)
        from (select array_agg(n::text) as ids, array_agg(false) as fresh, array_agg('1'::bytea) as payloads,
                     array_agg(now()) as times, array_agg(-1::bigint) as ttls, array_agg(%s::text) as tenants
              from generate_series(?::int, ?::int) n) given,
        waybill.store(?, ?, ids, fresh, payloads, payloads, '{}', 'test', times, ttls, tenants => tenants)
        """
            .formatted(tenant),
        stored + 1,
        stored + jobs,
        queue,
        start);
    stored += jobs;
  }

  private static long number(Statement statement, String sql) throws SQLException {
    try (ResultSet row = statement.executeQuery(sql)) {
      row.next();
      return row.getLong(1);
    }
  }
}
