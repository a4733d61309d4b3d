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
  private static final Sql FIND = Sql.of(Tenants.class, "find-tenants");
  private static final int MOST = 20;

  /**
   * One tenant's unfinished jobs, and what its budget counts in all queues.
   *
   * @param waiting its pending and queued jobs
   * @param spentToday on this UTC day, estimates included; null if it was not asked for
   * @param estimatedToday the part of that which is estimated
   */
  public record Tenant(
      String tenant,
      long waiting,
      long running,
      long parked,
      @Nullable BigDecimal spentToday,
      @Nullable BigDecimal estimatedToday,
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

  /** The first 20 whose names start with {@code prefix}, and who have jobs in those queues. */
  public List<String> byPrefix(String prefix, List<String> queues) {
    Parameters search =
        new Parameters()
            .with("prefix", prefix)
            .texts("queues", queues, queue -> queue)
            .with("limit", MOST);
    return ledger.run(FIND, search).stream().map(row -> row.text("tenant")).toList();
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
