package io.waybill.ledger.models;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The running totals of each model, which cost nothing to read. */
public final class Spending {
  private static final Sql SPEND = Sql.of(Spending.class, "model-spend");

  /**
   * One model step, across all workers.
   *
   * @param spentToday what counts against the budget on this UTC day, estimates included
   * @param cost what all its calls are known to have cost
   */
  public record Spend(
      String name,
      @JsonIgnore List<String> queues,
      BigDecimal spentToday,
      @Nullable BigDecimal dailyBudget,
      long inputTokens,
      long outputTokens,
      BigDecimal cost) {}

  private final Ledger ledger;

  public Spending(Ledger ledger) {
    this.ledger = ledger;
  }

  public List<Spend> byModel() {
    return ledger.query(SPEND, new Parameters()).stream().map(Spending::spend).toList();
  }

  private static Spend spend(Row row) {
    return new Spend(
        row.text("name"),
        List.of(row.text("queues").split(" ")),
        (BigDecimal) row.value("today"),
        row.has("daily_budget") ? (BigDecimal) row.value("daily_budget") : null,
        row.number("input_tokens"),
        row.number("output_tokens"),
        (BigDecimal) row.value("cost"));
  }
}
