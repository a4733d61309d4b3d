package io.waybill.ledger.dispatch;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.time.Duration;

/** The way out for queued jobs whose messages are gone. */
public final class LostMessages {
  private static final Sql HEAD = Sql.of(LostMessages.class, "queue-head");
  private static final Sql COUNT = Sql.of(LostMessages.class, "count-missing");
  private static final Sql REDISPATCH = Sql.of(LostMessages.class, "redispatch-missing");
  private static final int BATCH = 5000;

  /** The number of the job that has been queued longest, or 0, and when the database said so. */
  public record Head(long seq, long atMicros) {}

  /** Queued jobs that no message accounts for; the oldest that many end at {@code cutoff}. */
  public record Missing(long jobs, long cutoff, long countedAtMillis) {}

  private final Ledger ledger;

  public LostMessages(Ledger ledger) {
    this.ledger = ledger;
  }

  public Head head(String queue) {
    Row row = ledger.run(HEAD, new Parameters().with("queue", queue)).get(0);
    return new Head(row.number("seq"), row.number("micros"));
  }

  /**
   * Compares the ledger with the broker, which had {@code ready} messages just after {@code asked}.
   * Only jobs that have been queued for {@code age} can be missing. This reads every queued job.
   */
  public Missing count(String queue, long ready, Head asked, Duration age) {
    Parameters count =
        new Parameters()
            .with("queue", queue)
            .with("ready", ready)
            .with("asked", asked.atMicros())
            .with("age", age.toMillis());
    Row row = ledger.run(COUNT, count).get(0);
    return new Missing(
        row.number("jobs"), row.has("cutoff") ? row.number("cutoff") : 0, row.number("counted_at"));
  }

  /** Makes pending every job that has been queued since before {@code then}. */
  public long redispatchOlder(String queue, Head then) {
    return redispatch(
        queue, new Missing(0, then.atMicros(), then.atMicros() / 1000), Long.MAX_VALUE);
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
