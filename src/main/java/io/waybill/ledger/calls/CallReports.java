package io.waybill.ledger.calls;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads what model calls have cost, and which models are paused. */
public final class CallReports {
  private static final Sql PAUSED = Sql.of(CallReports.class, "paused-targets");
  private static final Sql SPEND = Sql.of(CallReports.class, "model-spend");
  private static final Sql QUEUE_SPEND = Sql.of(CallReports.class, "queue-spend");
  private static final Sql USAGE = Sql.of(CallReports.class, "usage");
  private static final Sql JOB_CALLS = Sql.of(CallReports.class, "job-calls");

  /**
   * A model or a service that no worker is calling.
   *
   * @param model as requests name it; empty if they name none
   * @param kind rate limit, quota, key, refused, down, budget or unset
   * @param until the end of a rate limit or a budget's day, else the next probe; null if unset
   */
  public record PausedModel(
      String name,
      String model,
      List<String> queues,
      @JsonProperty("hold") String kind,
      String reason,
      Instant since,
      @Nullable Instant until) {
    /** The server's words may quote any job that called it, so they take the sight of all. */
    public Optional<String> reasonFor(Predicate<String> seen) {
      return Optional.of(reason).filter(words -> queues.stream().allMatch(seen));
    }

    public String label() {
      return new Target(name, model).label();
    }
  }

  /**
   * One model step, across all workers.
   *
   * @param spentToday what counts against the budget on this UTC day, estimates included
   * @param estimatedToday the part of that which is estimated
   * @param cost what all its calls are known to have cost
   */
  public record Spend(
      String name,
      @JsonIgnore List<String> queues,
      BigDecimal spentToday,
      BigDecimal estimatedToday,
      @Nullable BigDecimal dailyBudget,
      long inputTokens,
      long outputTokens,
      BigDecimal cost) {
    public Spend plus(Spend more) {
      return new Spend(
          name,
          queues,
          spentToday.add(more.spentToday),
          estimatedToday.add(more.estimatedToday),
          dailyBudget,
          inputTokens + more.inputTokens,
          outputTokens + more.outputTokens,
          cost.add(more.cost));
    }
  }

  /** Some calls, such as those that gave no result. */
  public record Part(long calls, long tokens, @Nullable BigDecimal cost) {}

  /**
   * The tokens and cost leave out three kinds of call, which are counted instead.
   *
   * @param unknown calls whose reply never came, or did not give its tokens
   * @param unpriced calls to a model that had no prices
   * @param saved what reading replies from checkpoints spared
   * @param inBatches calls that wait for a batch, and have no tokens or cost yet
   * @param savedByBatches the calls that batches answered, and how much less they cost for that
   */
  public record Totals(
      long calls,
      long unknown,
      long unpriced,
      long inputTokens,
      long outputTokens,
      @Nullable BigDecimal cost,
      Part noResult,
      Part saved,
      long inBatches,
      Part savedByBatches) {
    @JsonProperty
    public boolean costIsPartial() {
      return cost != null && unknown + unpriced + inBatches > 0;
    }
  }

  /** What a line of usage stands for. */
  public enum By {
    MODEL,
    TENANT,
    GROUP,
    DAY;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * A queue and a model, a tenant, a UTC day, or a group and its queue; or none, for calls with no
   * tenant or group. {@code name} is the step's, and {@code model} is what the requests asked for.
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Line(
      @Nullable String queue,
      @Nullable String name,
      @Nullable String model,
      @Nullable String tenant,
      @Nullable String group,
      @Nullable String day,
      Totals usage) {}

  public record Usage(List<Line> lines, Totals total) {}

  /** One row of the view {@code waybill.calls}. */
  public record JobCall(
      int attempt,
      String name,
      String model,
      Instant startedAt,
      String outcome,
      @Nullable Long status,
      @Nullable Long latencyMillis,
      @Nullable Long inputTokens,
      @Nullable Long outputTokens,
      @Nullable BigDecimal cost,
      @Nullable String requestId,
      @Nullable String detail,
      int reuses,
      @Nullable BigDecimal batchDiscount) {}

  private final Ledger ledger;

  public CallReports(Ledger ledger) {
    this.ledger = ledger;
  }

  public List<PausedModel> paused() {
    return Row.allAs(PausedModel.class, ledger.query(PAUSED, new Parameters()));
  }

  /** The running totals of each model, which cost nothing to read, and of the paused services. */
  public List<Spend> spending(List<PausedModel> paused) {
    return Row.allAs(
        Spend.class,
        ledger.query(SPEND, new Parameters().texts("paused", paused, PausedModel::name)));
  }

  /**
   * The calls of one queue, or of all if it is null, that started within {@code since}. Unless they
   * are 0 and null, only a group's, with its descendants', and only a tenant's.
   */
  public Usage usage(
      @Nullable String queue, long group, @Nullable String tenant, By by, Duration since) {
    Parameters range =
        new Parameters()
            .with("queue", group == 0 ? Objects.toString(queue, "") : "")
            .with("group", group)
            .with("tenant", Objects.toString(tenant, ""))
            .word("by", by)
            .with("since", since.toMillis());
    List<Row> rows = ledger.query(USAGE, range);
    int total = rows.size() - 1;
    return new Usage(
        Row.allAs(Line.class, rows.subList(0, total)), rows.get(total).as(Totals.class));
  }

  /** The same for each model and queue, with no budget and no estimates. */
  public List<Spend> spendingByQueue() {
    return Row.allAs(Spend.class, ledger.query(QUEUE_SPEND, new Parameters()));
  }

  public List<JobCall> of(String queue, String id) {
    return Row.allAs(
        JobCall.class, ledger.run(JOB_CALLS, new Parameters().with("queue", queue).with("id", id)));
  }
}
