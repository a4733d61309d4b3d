package io.waybill.ledger.workers;

import io.waybill.ledger.claim.Dispositions;
import io.waybill.ledger.claim.Dispositions.Ending;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.db.Transaction;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The ways out for jobs whose worker is gone. Any worker may take them. */
public final class Lapses {
  private static final Sql WATCH = Sql.of(Lapses.class, "lapse-watch");
  private static final Sql LAPSED = Sql.of(Lapses.class, "lapsed");
  private static final Sql LOCK_SUSPECTS = Sql.of(Lapses.class, "lock-suspects");
  private static final Sql NEXT_SUSPECT = Sql.of(Lapses.class, "next-suspect");

  /**
   * What costs nothing to know.
   *
   * @param latelyDead some worker's heartbeats have stopped, and its claims are lapsing
   * @param suspects some suspect waits for its turn
   */
  public record Signs(boolean latelyDead, boolean suspects) {}

  private final Ledger ledger;
  private final Dispositions dispositions;
  private final Parameters judge;

  public Lapses(Ledger ledger, long worker, Duration lapse) {
    this.ledger = ledger;
    this.dispositions = new Dispositions(ledger, worker);
    this.judge = new Parameters().with("worker", worker).with("lapse", lapse.toMillis());
  }

  public Signs signs() {
    Row row = ledger.run(WATCH, judge).get(0);
    return new Signs(row.flag("lately_dead"), row.flag("suspects"));
  }

  /** Ends up to 1,000 claims that no heartbeat names, and says how many in each queue. */
  public Map<String, Long> endClaims() {
    List<Row> lapsed = ledger.run(LAPSED, judge);
    if (lapsed.isEmpty()) {
      return Map.of();
    }
    List<Boolean> ended = dispositions.end(lapsed.stream().map(Lapses::interruption).toList());
    return IntStream.range(0, lapsed.size())
        .filter(ended::get)
        .mapToObj(i -> lapsed.get(i).text("queue"))
        .collect(Collectors.groupingBy(queue -> queue, Collectors.counting()));
  }

  /** Makes due one suspect whose turn it is, and says whether there was any. */
  public boolean letOutSuspect() {
    // Under a lock, because two workers could each see none out and choose differently.
    try (Transaction transaction = ledger.beginOwn()) {
      boolean any =
          ledger.query(LOCK_SUSPECTS, new Parameters()).get(0).flag("locked")
              && !ledger.run(NEXT_SUSPECT, new Parameters()).isEmpty();
      transaction.commit();
      return any;
    }
  }

  private static Ending interruption(Row job) {
    return new Ending(
        job.number("seq"),
        job.number("worker"),
        job.number("claim"),
        "interrupted",
        "the claim lapsed");
  }
}
