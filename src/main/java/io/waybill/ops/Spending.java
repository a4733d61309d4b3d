package io.waybill.ops;

import io.waybill.job.BudgetKey;
import io.waybill.job.Limits;
import io.waybill.ledger.calls.Budgets;
import io.waybill.ledger.calls.Budgets.Budget;
import io.waybill.ledger.calls.CallReports;
import io.waybill.ledger.calls.CallReports.By;
import io.waybill.ledger.calls.CallReports.Line;
import io.waybill.ledger.calls.CallReports.Usage;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.reports.Scope;
import io.waybill.ops.access.Reach;
import io.waybill.runtime.text.BadInput;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What model calls have cost, and what tenants and groups may spend on them. */
public final class Spending {
  private static final String AMOUNT = "\\d{1,12}|\\d{0,12}\\.\\d{1,12}";
  private static final Duration ALWAYS = Duration.ofDays(36_500);

  /** {@code amount} is null once there is no such budget. */
  public record Capped(String budget, @Nullable BigDecimal amount) {}

  private final Queues queues;
  private final CallReports calls;
  private final Budgets budgets;

  Spending(Ledger ledger) {
    queues = new Queues(ledger);
    calls = new CallReports(ledger);
    budgets = new Budgets(ledger);
  }

  /** A group's usage includes its descendants'. A null {@code since} stands for all time. */
  public Usage usage(Reach reach, Scope scope, By by, @Nullable Duration since) {
    Usage all =
        calls.usage(
            scope.queue(),
            scope.group(),
            scope.tenant(),
            by,
            Objects.requireNonNullElse(since, ALWAYS));
    // A child's calls count for a group in its ancestor's queue.
    return new Usage(
        all.lines().stream()
            .map(
                line ->
                    line.queue() == null || reach.queues().test(line.queue())
                        ? line
                        : new Line(null, null, null, null, null, null, line.usage()))
            .toList(),
        all.total());
  }

  /** The same in all queues, for one tenant or for everyone. */
  public Usage usageEverywhere(@Nullable String tenant, By by, @Nullable Duration since) {
    Optional.ofNullable(tenant).ifPresent(Limits::checkTenant);
    return calls.usage(null, 0, tenant, by, Objects.requireNonNullElse(since, ALWAYS));
  }

  /** A tenant's budget spans the queues, so only that tenant sees it, or who reaches them all. */
  public List<Budget> budgets(Reach reach) {
    return budgets.list(reach.tenant()).stream()
        .filter(
            each ->
                each.queue() != null
                    ? reach.queues().test(each.queue())
                    : reach.tenant() != null || reach.isEveryQueue())
        .toList();
  }

  /** For each UTC day. The {@code amount} is a number, or {@code none}. */
  public Capped capTenant(String tenant, String amount) {
    return cap(BudgetKey.ofTenant(tenant), amount);
  }

  /** In all. The group need not have any jobs yet. */
  public Capped capGroup(String queue, String group, String amount) {
    return cap(BudgetKey.ofGroup(queues.named(queue).name(), group), amount);
  }

  /** The same for an amount that nobody has typed. */
  public void capGroup(String queue, String group, BigDecimal amount) {
    budgets.set(BudgetKey.ofGroup(queues.named(queue).name(), group), amount);
  }

  /** An amount of money, as it was typed for the option {@code name}. */
  public static BigDecimal amount(String name, String typed) {
    return amount(name, typed, "");
  }

  private static BigDecimal amount(String name, String typed, String orElse) {
    if (!typed.matches(AMOUNT)) {
      throw new BadInput(name + " is '" + typed + "'; write a number such as 2.50" + orElse);
    }
    return new BigDecimal(typed);
  }

  private Capped cap(BudgetKey key, String typed) {
    if (typed.equalsIgnoreCase("none")) {
      budgets.remove(key);
      return new Capped(key.label(), null);
    }
    BigDecimal amount = amount("the amount", typed, ", or none");
    budgets.set(key, amount);
    return new Capped(key.label(), amount);
  }
}
