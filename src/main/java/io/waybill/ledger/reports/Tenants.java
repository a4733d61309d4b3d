package io.waybill.ledger.reports;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads which tenants have the largest backlogs, and have spent most. */
public final class Tenants {
  private static final Sql TENANTS = Sql.of(Tenants.class, "tenants");
  private static final int MOST = 20;

  /**
   * One tenant's unfinished jobs, and what its budget counts in all queues.
   *
   * @param waiting its pending and queued jobs
   * @param spentToday on this UTC day, estimates included; null if it was not asked for
   */
  public record Tenant(
      String tenant,
      long waiting,
      long running,
      long parked,
      @Nullable BigDecimal spentToday,
      @Nullable BigDecimal dailyBudget) {}

  /** How much to say of spend, which spans the queues. */
  public enum Spend {
    HIDDEN,
    SHOWN,
    /** Those that have spent most are listed too, though they may have no unfinished job. */
    RANKED
  }

  private final Ledger ledger;

  public Tenants(Ledger ledger) {
    this.ledger = ledger;
  }

  /** The 20 with the largest backlogs in those queues, largest first, or {@code only} that one. */
  public List<Tenant> in(List<String> queues, @Nullable String only, Spend spend) {
    Parameters wanted =
        new Parameters()
            .texts("queues", queues, queue -> queue)
            .with("tenant", Objects.toString(only, ""))
            .with("withSpend", spend != Spend.HIDDEN)
            .with("spenders", spend == Spend.RANKED)
            .with("limit", MOST);
    return Row.allAs(Tenant.class, ledger.query(TENANTS, wanted));
  }
}
