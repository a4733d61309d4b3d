package io.waybill.ledger.calls;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.waybill.job.BudgetKey;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Sets and lists the budgets of tenants and groups. */
public final class Budgets {
  private static final Sql SET = Sql.of(Budgets.class, "set-budget");
  private static final Sql REMOVE = Sql.of(Budgets.class, "remove-budget");
  private static final Sql LIST = Sql.of(Budgets.class, "budgets");

  /**
   * A tenant's for each UTC day, or a group's in all.
   *
   * @param spent with the estimates of calls whose cost is not known; null for the tenant {@code *}
   * @param estimated the part of that which is estimated, if any is
   * @param waiting how many jobs wait for it
   * @param usedUp whether nothing is left, whatever the calls in flight turn out to cost
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Budget(
      @Nullable String tenant,
      @Nullable String queue,
      @Nullable String group,
      BigDecimal amount,
      @Nullable BigDecimal spent,
      @Nullable BigDecimal estimated,
      long waiting,
      @JsonIgnore boolean usedUp) {}

  private final Ledger ledger;

  public Budgets(Ledger ledger) {
    this.ledger = ledger;
  }

  public void set(BudgetKey key, BigDecimal amount) {
    ledger.query(SET, new Parameters().with("key", key.text()).with("amount", amount));
  }

  public void remove(BudgetKey key) {
    ledger.query(REMOVE, new Parameters().with("key", key.text()));
  }

  /** All that are set, or those that apply to one tenant and its groups. */
  public List<Budget> list(@Nullable String tenant) {
    return Row.allAs(
        Budget.class,
        ledger.query(LIST, new Parameters().with("tenant", Objects.toString(tenant, ""))));
  }
}
