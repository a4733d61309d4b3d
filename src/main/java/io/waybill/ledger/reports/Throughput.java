package io.waybill.ledger.reports;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Attempts by the minute, for a chart. A worker that is killed loses its last seconds of them. */
public final class Throughput {
  private static final Sql ADD = Sql.of(Throughput.class, "add-throughput");
  private static final Sql LAST_HOUR = Sql.of(Throughput.class, "throughput");

  /** The attempts that ended in the minute from {@code at}. */
  public record Minute(Instant at, long done, long failed) {}

  private final Ledger ledger;

  public Throughput(Ledger ledger) {
    this.ledger = ledger;
  }

  public void add(String queue, long done, long failed) {
    ledger.query(
        ADD, new Parameters().with("queue", queue).with("done", done).with("failed", failed));
  }

  /** Sixty minutes for each queue, oldest first. */
  public Map<String, List<Minute>> lastHour() {
    return ledger.query(LAST_HOUR, new Parameters()).stream()
        .collect(groupingBy(row -> row.text("queue"), mapping(Throughput::minute, toList())));
  }

  private static Minute minute(Row row) {
    return new Minute(row.time("minute"), row.number("done"), row.number("failed"));
  }
}
