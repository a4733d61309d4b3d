package io.waybill.ledger.queues;

import io.waybill.job.worker.Rate;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.time.Duration;

/**
 * The evenly spaced starts that the workers of a queue with a {@code rate} share. For one thread.
 */
public final class QueueStarts {
  private static final Sql REGISTER = Sql.of(QueueStarts.class, "register-rate");
  private static final Sql TAKE = Sql.of(QueueStarts.class, "take-starts");
  private static final Sql GIVE_BACK = Sql.of(QueueStarts.class, "give-back-starts");

  /** How many jobs may start now, and the time until the next may. */
  public record Share(int starts, Duration untilNext) {}

  private final Ledger ledger;
  private final Parameters parameters;
  private boolean registered;
  private String nextAt = "-infinity";

  public QueueStarts(Ledger ledger, String queue, Rate rate) {
    this.ledger = ledger;
    this.parameters =
        new Parameters()
            .with("queue", queue)
            .with("gap", rate.gapSeconds())
            .with("slack", Rate.SLACK_SECONDS);
  }

  public Share take(int wanted) {
    if (!registered) {
      ledger.query(REGISTER, parameters);
      registered = true;
    }
    Row row = ledger.query(TAKE, parameters.with("wanted", wanted)).get(0);
    if (row.integer("starts") > 0) {
      nextAt = row.text("next_at");
    }
    return new Share(row.integer("starts"), Duration.ofMillis(row.number("wait_millis")));
  }

  /** Gives back unused starts of the last share, unless a later one has been taken. */
  public void giveBack(int starts) {
    ledger
        .query(GIVE_BACK, parameters.with("starts", starts).with("nextAt", nextAt))
        .forEach(row -> nextAt = row.text("next_at"));
  }
}
