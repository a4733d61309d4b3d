package io.waybill.cli.output;

import io.waybill.ledger.calls.CallReports.Line;
import io.waybill.ledger.calls.CallReports.Totals;
import io.waybill.ledger.reports.Tenants.Tenant;
import io.waybill.ops.inspect.TenantDetail;
import java.util.Objects;

/** One tenant for people: its jobs, what holds them up, and what it has spent. */
public final class TenantPrinter {
  private TenantPrinter() {}

  public static void print(TenantDetail detail, Terminal terminal) {
    Tenant tenant = detail.summary();
    if (detail.queues().isEmpty()) {
      terminal.line("The tenant " + tenant.tenant() + " has no jobs.");
    } else {
      TextTable table = new TextTable().row("QUEUE", "AT ONCE", "JOBS");
      detail
          .queues()
          .forEach(
              queue ->
                  table.row(
                      queue.queue(),
                      queue.ordered()
                          ? "1, in order"
                          : Objects.toString(queue.tenantConcurrency(), "any"),
                      Words.counts(queue.jobs())));
      table.print(terminal);
    }
    detail.obstacles().forEach(obstacle -> terminal.line(Words.obstacle(obstacle)));
    terminal.line("");
    terminal.line(
        "spent today: "
            + ModelWords.spent(tenant.spentToday(), tenant.estimatedToday())
            + (tenant.dailyBudget() == null
                ? ", with no budget"
                : ", of a daily budget of " + ModelWords.cost(tenant.dailyBudget())));
    if (detail.days() != null && !detail.days().lines().isEmpty()) {
      TextTable days = new TextTable().row("DAY (UTC)", "CALLS", "TOKENS IN", "TOKENS OUT", "COST");
      for (Line day : detail.days().lines()) {
        Totals usage = day.usage();
        days.row(
            String.valueOf(day.day()),
            usage.calls(),
            usage.inputTokens(),
            usage.outputTokens(),
            ModelWords.cost(usage.cost(), usage.costIsPartial()));
      }
      days.print(terminal);
    }
  }
}
