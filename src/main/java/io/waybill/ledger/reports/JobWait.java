package io.waybill.ledger.reports;

import io.waybill.job.Wait;
import io.waybill.ledger.db.Row;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The ledger's record of a job's wait.
 *
 * @param name a signal's, the children's queue, a budget's key or a target's
 */
public record JobWait(Wait.Kind kind, String name, Instant since, @Nullable Instant deadline) {
  static JobWait of(Row row) {
    return new JobWait(
        Wait.Kind.of(row.text("kind")),
        row.text("name"),
        row.time("since"),
        row.timeOrNull("deadline"));
  }
}
