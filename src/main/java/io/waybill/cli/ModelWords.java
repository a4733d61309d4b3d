package io.waybill.cli;

import io.waybill.ledger.models.CallReports.JobCall;
import io.waybill.ledger.models.CallReports.Part;
import io.waybill.ledger.models.CallReports.PausedModel;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Model calls, costs and pauses as people read them. */
final class ModelWords {
  private ModelWords() {}

  static String calls(long count) {
    return count + (count == 1 ? " call" : " calls");
  }

  static String model(String name, String model) {
    return model.isEmpty() ? name : name + " (" + model + ")";
  }

  /** Exact, with at least two decimals; a dash where there is no price or no count of tokens. */
  static String cost(@Nullable BigDecimal cost) {
    return cost == null
        ? "-"
        : cost.setScale(Math.max(2, cost.stripTrailingZeros().scale())).toPlainString();
  }

  static String part(Part part) {
    if (part.calls() == 0) {
      return "-";
    }
    String spent = calls(part.calls()) + ", " + part.tokens() + " tokens";
    return part.cost() == null ? spent : spent + ", cost " + cost(part.cost());
  }

  static String paused(PausedModel model) {
    String next =
        switch (model.hold()) {
          case "unset" -> "";
          case "rate limit", "budget" -> ", until " + Words.time(model.until());
          default -> ", next probe " + Words.time(model.until());
        };
    return "%s: paused (%s) since %s%s: %s"
        .formatted(model.label(), model.hold(), Words.time(model.since()), next, model.reason());
  }

  static void print(List<JobCall> calls, Terminal terminal) {
    if (calls.isEmpty()) {
      return;
    }
    Table table =
        new Table()
            .row(
                "CALLED",
                "ATTEMPT",
                "MODEL",
                "OUTCOME",
                "HTTP",
                "MS",
                "IN",
                "OUT",
                "COST",
                "REUSED",
                "REQUEST ID");
    for (JobCall call : calls) {
      table.row(
          Words.time(call.startedAt()),
          call.attempt(),
          model(call.name(), call.model()),
          call.outcome(),
          orDash(call.status()),
          orDash(call.latencyMillis()),
          orDash(call.inputTokens()),
          orDash(call.outputTokens()),
          cost(call.cost()),
          call.reuses(),
          orDash(call.requestId()));
    }
    terminal.line("");
    table.print(terminal);
  }

  private static String orDash(@Nullable Object value) {
    return Objects.toString(value, "-");
  }
}
