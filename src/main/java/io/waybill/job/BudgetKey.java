package io.waybill.job;

import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The ledger's name for a tenant's or a group's budget, which is also what its jobs wait for. */
public record BudgetKey(String text) {
  private static final String TENANT = "$tenant ";
  private static final String GROUP = "$group ";

  /** {@code *} stands for every tenant that has no budget of its own. */
  public static BudgetKey ofTenant(String tenant) {
    return new BudgetKey(TENANT + (tenant.equals("*") ? tenant : Limits.checkTenant(tenant)));
  }

  public static BudgetKey ofGroup(String queue, String group) {
    return new BudgetKey(GROUP + queue + " " + Limits.checkGroup(group));
  }

  /**
   * From the key of a wait for a price, which begins with a word for the workers that lacked it.
   */
  public static BudgetKey ofPriceWait(String key) {
    return new BudgetKey(key.substring(key.indexOf(' ') + 1));
  }

  /** For words alone. The group is not named unless its queue is among those {@code seen}. */
  public BudgetKey seenIn(Predicate<String> seen) {
    return text.startsWith(GROUP) && !seen.test(text.split(" ", 3)[1])
        ? new BudgetKey(GROUP)
        : this;
  }

  /** When a spent budget begins again by itself; null if it never does. */
  public @Nullable Instant renewal(Instant now) {
    return text.startsWith(TENANT)
        ? now.truncatedTo(ChronoUnit.DAYS).plus(Duration.ofDays(1))
        : null;
  }

  /** Why its jobs wait. */
  public String spent() {
    return label() + " is spent";
  }

  /** Why a job waits whose call has no price to count against it. */
  public String unpriced() {
    return label() + " needs a price for the model";
  }

  public String label() {
    if (text.equals(TENANT + "*")) {
      return "the daily budget of each tenant";
    } else if (text.equals(GROUP)) {
      return "the budget of its group";
    }
    return text.startsWith(TENANT)
        ? "the daily budget of the tenant " + Texts.oneLine(text.substring(TENANT.length()))
        : "the budget of the group " + Texts.oneLine(text.split(" ", 3)[2]);
  }
}
