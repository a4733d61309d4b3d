package io.waybill.ledger.jobs;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.db.Transaction;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Collectors;

/** The ways out for jobs whose worker or message is gone. Any worker may take them. */
public final class Recovery {
  private static final Sql LAPSE = Sql.of(Recovery.class, "lapse");
  private static final Sql ANY_SUSPECT = Sql.of(Recovery.class, "any-suspect");
  private static final Sql LOCK_SUSPECTS = Sql.of(Recovery.class, "lock-suspects");
  private static final Sql NEXT_SUSPECT = Sql.of(Recovery.class, "next-suspect");
  private static final Sql CLOCK = Sql.of(Recovery.class, "clock");
  private static final Sql COUNT_MISSING = Sql.of(Recovery.class, "count-missing");
  private static final Sql REDISPATCH = Sql.of(Recovery.class, "redispatch-missing");
  private static final int BATCH = 5000;

  /** Queued jobs that no message accounts for; the oldest that many end at {@code cutoff}. */
  public record Missing(long jobs, long cutoff, long countedAtMillis) {}

  private final Ledger ledger;

  public Recovery(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Ends claims that no heartbeat names, and says how many in each queue. */
  public Map<String, Long> endLapsedClaims(long judge, Duration lapse) {
    Parameters who = new Parameters().with("worker", judge).with("lapse", lapse.toMillis());
    return ledger.run(LAPSE, who).stream()
        .collect(Collectors.toMap(row -> row.text("queue"), row -> row.number("jobs")));
  }

  /** Makes due one suspect whose turn it is, and says whether there was any. */
  public boolean letOutSuspects() {
    if (ledger.run(ANY_SUSPECT, new Parameters()).isEmpty()) {
      return false;
    }
    // Under a lock, because two workers could each see none out and choose differently.
    try (Transaction transaction = ledger.beginOwn()) {
      boolean any =
          ledger.query(LOCK_SUSPECTS, new Parameters()).get(0).flag("locked")
              && !ledger.run(NEXT_SUSPECT, new Parameters()).isEmpty();
      transaction.commit();
      return any;
    }
  }

  /** The database's time, in microseconds. */
  public long now() {
    return ledger.run(CLOCK, new Parameters()).get(0).number("micros");
  }

  /**
   * Compares the ledger with the broker, which had {@code ready} messages just after {@code asked}.
   * Only jobs that have been queued for {@code age} can be missing.
   */
  public Missing countMissing(String queue, long ready, long asked, Duration age) {
    Parameters count =
        new Parameters()
            .with("queue", queue)
            .with("ready", ready)
            .with("asked", asked)
            .with("age", age.toMillis());
    Row row = ledger.run(COUNT_MISSING, count).get(0);
    return new Missing(
        row.number("jobs"), row.has("cutoff") ? row.number("cutoff") : 0, row.number("counted_at"));
  }

  /** Makes pending at most {@code most} of the jobs that {@code earlier} suspected. */
  public long redispatch(String queue, Missing earlier, long most) {
    long total = 0;
    long changed;
    do {
      Parameters oldest =
          new Parameters()
              .with("queue", queue)
              .with("cutoff", earlier.cutoff())
              .with("counted_at", earlier.countedAtMillis())
              .with("most", Math.min(BATCH, most - total));
      changed = ledger.run(REDISPATCH, oldest).get(0).number("jobs");
      total += changed;
    } while (changed == BATCH);
    return total;
  }
}
