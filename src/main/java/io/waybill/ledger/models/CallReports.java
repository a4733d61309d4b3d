package io.waybill.ledger.models;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads what model calls have cost, and which models are held. */
public final class CallReports {
  private static final Sql HOLDS = Sql.of(CallReports.class, "model-holds");
  private static final Sql USAGE = Sql.of(CallReports.class, "usage");
  private static final Sql JOB_CALLS = Sql.of(CallReports.class, "job-calls");

  /**
   * A model that no worker is calling.
   *
   * @param hold rate limit, quota, key, down, budget or unset
   * @param until the end of a rate limit or a budget's day, else the next probe; null if unset
   */
  public record HeldModel(
      String name,
      List<String> queues,
      String hold,
      String reason,
      Instant since,
      @Nullable Instant until) {}

  /** The part of a total that went on attempts that gave no result. */
  public record Wasted(long calls, long tokens, @Nullable BigDecimal cost) {}

  /**
   * The tokens and cost leave out two kinds of call, which are counted instead.
   *
   * @param unknown calls whose reply never came, or did not give its tokens
   * @param unpriced calls to a model that had no prices
   */
  public record Totals(
      long calls,
      long unknown,
      long unpriced,
      long inputTokens,
      long outputTokens,
      @Nullable BigDecimal cost,
      Wasted noResult) {}

  /** {@code name} is the step's, and {@code model} is what the requests asked for. */
  public record Line(String queue, String name, String model, Totals usage) {}

  public record Usage(List<Line> lines, Totals total) {}

  /** One row of the view {@code waybill.calls}. */
  public record JobCall(
      int attempt,
      String name,
      String model,
      Instant startedAt,
      String outcome,
      @Nullable Long status,
      @Nullable Long latencyMillis,
      @Nullable Long inputTokens,
      @Nullable Long outputTokens,
      @Nullable BigDecimal cost,
      @Nullable String requestId,
      @Nullable String detail) {}

  private final Ledger ledger;

  public CallReports(Ledger ledger) {
    this.ledger = ledger;
  }

  public List<HeldModel> held() {
    return ledger.query(HOLDS, new Parameters()).stream().map(CallReports::heldModel).toList();
  }

  /** The calls of one queue, or of all if it is null, that started within {@code since}. */
  public Usage usage(@Nullable String queue, Duration since) {
    Parameters range =
        new Parameters().with("queue", queue == null ? "" : queue).with("since", since.toMillis());
    List<Row> rows = ledger.query(USAGE, range);
    return new Usage(
        rows.stream()
            .filter(row -> row.has("queue"))
            .map(
                row ->
                    new Line(row.text("queue"), row.text("name"), row.text("model"), totals(row)))
            .toList(),
        totals(rows.get(rows.size() - 1)));
  }

  public List<JobCall> of(String queue, String id) {
    return ledger.run(JOB_CALLS, new Parameters().with("queue", queue).with("id", id)).stream()
        .map(CallReports::jobCall)
        .toList();
  }

  private static HeldModel heldModel(Row row) {
    return new HeldModel(
        row.text("name"),
        List.of(row.text("queues").split(" ")),
        row.text("hold"),
        row.text("hold_reason"),
        row.time("held_since"),
        row.timeOrNull("held_until"));
  }

  private static Totals totals(Row row) {
    return new Totals(
        row.number("calls"),
        row.number("unknown"),
        row.number("unpriced"),
        row.number("input_tokens"),
        row.number("output_tokens"),
        amount(row, "cost"),
        new Wasted(
            row.number("wasted_calls"), row.number("wasted_tokens"), amount(row, "wasted_cost")));
  }

  private static JobCall jobCall(Row row) {
    return new JobCall(
        row.integer("attempt"),
        row.text("name"),
        row.text("model"),
        row.time("started_at"),
        row.text("outcome"),
        number(row, "status"),
        number(row, "latency_millis"),
        number(row, "input_tokens"),
        number(row, "output_tokens"),
        amount(row, "cost"),
        row.textOrNull("request_id"),
        row.textOrNull("detail"));
  }

  private static @Nullable Long number(Row row, String column) {
    return row.has(column) ? row.number(column) : null;
  }

  private static @Nullable BigDecimal amount(Row row, String column) {
    return row.has(column) ? (BigDecimal) row.value(column) : null;
  }
}
