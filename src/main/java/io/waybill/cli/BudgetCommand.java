package io.waybill.cli;

import io.waybill.cli.output.ModelWords;
import io.waybill.cli.output.TextTable;
import io.waybill.ledger.calls.Budgets.Budget;
import io.waybill.ops.Spending;
import io.waybill.ops.access.Reach;
import io.waybill.runtime.text.BadInput;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "budget",
    customSynopsis = {
      "waybill budget",
      "       waybill budget --tenant T AMOUNT",
      "       waybill budget QUEUE --group NAME AMOUNT"
    },
    description = "Cap what a tenant or a group may spend on models, or list the caps.")
final class BudgetCommand extends Subcommand {
  @Parameters(
      arity = "0..2",
      paramLabel = "AMOUNT",
      description = "In the prices' currency, or none to remove the cap.")
  List<String> words = new ArrayList<>();

  @Option(
      names = "--tenant",
      paramLabel = "T",
      description = "For each UTC day. '*' is for every tenant without one of its own.")
  @Nullable String tenant;

  @Option(names = "--group", paramLabel = "NAME", description = "In all, with its descendants.")
  @Nullable String group;

  @Override
  public Integer call() {
    int expected = group != null ? 2 : tenant != null ? 1 : 0;
    if (words.size() != expected || (group != null && tenant != null)) {
      throw new BadInput(
          "give --tenant T AMOUNT, or QUEUE --group NAME AMOUNT, or nothing for the list");
    }
    Spending spending = operations().spending();
    if (group != null) {
      tell(spending.capGroup(words.get(0), group, words.get(1)));
    } else if (tenant != null) {
      tell(spending.capTenant(tenant, words.get(0)));
    } else {
      List<Budget> budgets = spending.budgets(Reach.ALL);
      print(Map.of("budgets", budgets), () -> describe(budgets));
    }
    return Exit.FINE;
  }

  private void tell(Spending.Capped capped) {
    String now = capped.amount() == null ? "removed" : ModelWords.cost(capped.amount());
    print(capped, () -> terminal().line(capped.budget() + " is " + now));
  }

  private void describe(List<Budget> budgets) {
    if (budgets.isEmpty()) {
      terminal().line("No budgets. `waybill budget --tenant T AMOUNT` sets one.");
      return;
    }
    TextTable table = new TextTable().row("FOR", "AMOUNT", "SPENT", "WAITING");
    for (Budget budget : budgets) {
      boolean daily = budget.tenant() != null;
      table.row(
          daily ? "tenant " + budget.tenant() : "group " + budget.group() + " of " + budget.queue(),
          ModelWords.cost(budget.amount()) + (daily ? " a day" : ""),
          ModelWords.spent(budget.spent(), budget.estimated()),
          budget.waiting());
    }
    table.print(terminal());
  }
}
