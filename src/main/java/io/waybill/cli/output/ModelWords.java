package io.waybill.cli.output;

import io.waybill.ledger.batches.BatchReports.Batch;
import io.waybill.ledger.calls.CallReports.Part;
import io.waybill.ledger.calls.CallReports.PausedModel;
import io.waybill.runtime.text.Texts;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Model calls, costs and pauses as people read them. */
public final class ModelWords {
  private ModelWords() {}

  public static String calls(long count) {
    return Texts.count(count, "call");
  }

  public static String model(String name, String model) {
    return model.isEmpty() ? name : name + " (" + model + ")";
  }

  /** Exact, with at least two decimals; a dash where there is no price or no count of tokens. */
  public static String cost(@Nullable BigDecimal cost) {
    return cost == null
        ? "-"
        : cost.setScale(Math.max(2, cost.stripTrailingZeros().scale())).toPlainString();
  }

  /** The same for one that may leave out calls whose cost is not known. */
  public static String cost(@Nullable BigDecimal cost, boolean isPartial) {
    return cost(cost) + (isPartial ? " + unknown" : "");
  }

  /** What counts against a budget. */
  public static String spent(@Nullable BigDecimal spent, @Nullable BigDecimal estimated) {
    return cost(spent)
        + (estimated == null || estimated.signum() == 0
            ? ""
            : " (" + cost(estimated) + " estimated)");
  }

  public static String part(Part part) {
    if (part.calls() == 0) {
      return "-";
    }
    String spent = calls(part.calls()) + ", " + part.tokens() + " tokens";
    return part.cost() == null ? spent : spent + ", cost " + cost(part.cost());
  }

  public static String batch(Batch batch) {
    return "%s of model %s: %s, deadline %s"
        .formatted(
            batch.id() == null ? "a batch" : "the batch " + batch.id(),
            model(batch.name(), batch.model()),
            batch.progress(),
            Words.time(batch.deadline()));
  }

  public static String paused(PausedModel model) {
    String next =
        switch (model.kind()) {
          case "unset" -> "";
          case "rate limit", "budget" -> ", until " + Words.time(model.until());
          default -> ", next try " + Words.time(model.until());
        };
    return "%s: paused (%s) since %s%s: %s"
        .formatted(model.label(), model.kind(), Words.time(model.since()), next, model.reason());
  }
}
