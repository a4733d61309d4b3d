package io.waybill.ops.inspect;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.waybill.job.Limits;
import io.waybill.ledger.batches.BatchReports;
import io.waybill.ledger.batches.BatchReports.Batch;
import io.waybill.ledger.batches.BatchReports.Trouble;
import io.waybill.ledger.calls.CallReports;
import io.waybill.ledger.calls.CallReports.PausedModel;
import io.waybill.ledger.calls.CallReports.Spend;
import io.waybill.ledger.calls.CallReports.Usage;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.ledger.reports.QueueStats.Minute;
import io.waybill.ledger.reports.QueueStats.QueueStatus;
import io.waybill.ledger.reports.QueueStats.Tally;
import io.waybill.ledger.reports.Scope;
import io.waybill.ledger.reports.Tenants;
import io.waybill.ledger.reports.Tenants.Tenant;
import io.waybill.ops.access.Reach;
import io.waybill.ops.causes.Causes;
import io.waybill.runtime.Cache;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What the console and the metrics ask over and over. Each answer is kept for a while. */
public final class Overview {
  /** What someone may see of the ledger, as it was at {@code asOf}. */
  public record Picture(
      Instant asOf,
      List<Queue> queues,
      List<Model> models,
      List<Batch> batches,
      List<Obstacle> obstacles) {}

  public record Queue(@JsonUnwrapped QueueStatus status, List<Minute> lastHour) {}

  /** {@code pause} is null while the model is being called. */
  public record Model(
      List<String> queues,
      @JsonUnwrapped Spend spend,
      @JsonProperty("hold") @Nullable ModelPause pause) {}

  /** See {@link PausedModel}. */
  public record ModelPause(
      String model, String kind, String reason, Instant since, @Nullable Instant until) {}

  /** Everything, for all who ask. */
  private record Reading(
      Instant asOf,
      List<Queue> queues,
      List<Spend> models,
      List<Spend> byQueue,
      List<PausedModel> paused,
      List<Batch> batches,
      List<Trouble> troubles) {}

  private record TenantView(List<String> queues, Tenants.Spend spend) {}

  /** Only unfinished jobs are counted one by one. With so few, a client sees what it just did. */
  private static final long FEW_UNFINISHED = 10_000;

  private final QueueStats stats;
  private final CallReports calls;
  private final BatchReports batches;
  private final Queues knownQueues;
  private final Tenants tenants;
  private final Obstacles obstacles;
  private final Cache<Reach, Reading> reading = Cache.ofCostly(all -> read());
  private final Cache<Scope, Causes> causes;
  private final Cache<TenantView, List<Tenant>> tenantLists;

  private final Cache<String, Usage> tenantDays;

  public Overview(Ledger ledger, Obstacles obstacles) {
    this.obstacles = obstacles;
    knownQueues = new Queues(ledger);
    stats = new QueueStats(ledger);
    calls = new CallReports(ledger);
    batches = new BatchReports(ledger);
    tenants = new Tenants(ledger);
    causes = Cache.ofCostly(scope -> Causes.in(new Listings(ledger), scope));
    tenantDays =
        Cache.ofCostly(
            tenant ->
                calls.usage(null, 0, tenant, CallReports.By.DAY, TenantDetail.sinceFirstDay()));
    tenantLists = Cache.ofCostly(view -> tenants.in(view.queues(), null, view.spend()));
  }

  public Picture picture(Reach reach) {
    return take(reach, null, null);
  }

  /** The picture of a scope's queue, and for a group also the budget that it waits for. */
  public Picture picture(Reach reach, Scope scope) {
    return take(reach, scope.queue(), scope.group() == 0 ? null : new JobSet(scope));
  }

  /**
   * Of one queue, or of all that are in reach. A tenant sees its own counts, and nothing of the
   * models, the batches, the workers or other tenants.
   */
  private Picture take(Reach reach, @Nullable String only, @Nullable JobSet group) {
    Reading all = reading();
    Reach shown = reach.only(only);
    Predicate<String> seen = shown.queues();
    List<Queue> queues =
        all.queues().stream().filter(queue -> seen.test(queue.status().queue())).toList();
    List<QueueStatus> statuses = queues.stream().map(Queue::status).toList();
    List<Obstacle> found = new ArrayList<>(Obstacles.ofQueues(statuses));
    all.paused().stream()
        .filter(model -> model.queues().stream().anyMatch(seen))
        .forEach(model -> found.add(Obstacle.of(model, reach.queues())));
    List<QueueStatus> counted =
        reach.tenant() == null ? statuses : stats.ofTenant(reach.tenant(), statuses);
    found.addAll(
        group == null ? Obstacles.ofBudgets(counted) : obstacles.budget(group).stream().toList());
    if (reach.tenant() != null) {
      return new Picture(
          Instant.now(),
          counted.stream().map(own -> new Queue(own, List.of())).toList(),
          List.of(),
          List.of(),
          Obstacle.shownTo(reach, found));
    }
    List<Model> models =
        all.models().stream()
            .filter(model -> model.queues().stream().anyMatch(seen))
            .map(model -> model(model, all, shown))
            .toList();
    all.troubles().stream()
        .filter(trouble -> seen.test(trouble.queue()))
        .forEach(trouble -> found.add(Obstacle.of(trouble, reach.queues())));
    List<Batch> own = all.batches().stream().filter(batch -> seen.test(batch.queue())).toList();
    return new Picture(all.asOf(), queues, models, own, found);
  }

  /** Why the dead jobs died. */
  public Causes causes(Reach reach, Scope scope) {
    return causes.get(scope).shownTo(reach);
  }

  /**
   * The tenants of one queue, or of all that are in reach. Their spend spans the queues, so only
   * they see it, or who reaches them all.
   */
  public List<Tenant> tenants(Reach reach, @Nullable String queue) {
    List<String> names = knownQueues.names(reach.only(queue).queues());
    if (reach.tenant() != null) {
      return tenants.in(names, reach.tenant(), Tenants.Spend.SHOWN);
    }
    Tenants.Spend spend =
        !reach.isEveryQueue()
            ? Tenants.Spend.HIDDEN
            : queue == null ? Tenants.Spend.RANKED : Tenants.Spend.SHOWN;
    return tenantLists.get(new TenantView(names, spend));
  }

  /**
   * One tenant's part of all that is in reach. A tenant's token gets its own, whatever it names.
   */
  public TenantDetail tenant(Reach reach, String name) {
    Reach own = reach.ofTenant(Limits.checkTenant(name));
    String tenant = Objects.requireNonNull(own.tenant());
    boolean seesSpend = reach.tenant() != null || reach.isEveryQueue();
    Picture its = picture(own);
    return TenantDetail.of(
        tenants
            .in(
                knownQueues.names(reach.queues()),
                tenant,
                seesSpend ? Tenants.Spend.SHOWN : Tenants.Spend.HIDDEN)
            .get(0),
        its.queues().stream().map(Queue::status).toList(),
        its.obstacles(),
        seesSpend ? tenantDays.get(tenant) : null);
  }

  /** An operator has changed something, and expects to see it. */
  public void refresh() {
    reading.forget();
    causes.forget();
    tenantLists.forget();
  }

  private Reading reading() {
    Reading taken = reading.get(Reach.ALL);
    long unfinished =
        taken.queues().stream()
            .mapToLong(queue -> new Tally(queue.status().jobs(), 0).unfinished())
            .sum();
    if (unfinished < FEW_UNFINISHED) {
      reading.forget();
    }
    return taken;
  }

  private Reading read() {
    Instant now = Instant.now();
    List<QueueStatus> queues = stats.queues();
    Map<String, List<Minute>> minutes = stats.lastHour();
    List<PausedModel> paused = calls.paused();
    return new Reading(
        now,
        queues.stream()
            .map(queue -> new Queue(queue, minutes.getOrDefault(queue.queue(), List.of())))
            .toList(),
        calls.spending(paused),
        calls.spendingByQueue(),
        paused,
        batches.all(),
        batches.troubles());
  }

  /** Who reaches only some queues sees their part, and nothing that other queues have a hand in. */
  private static Model model(Spend whole, Reading all, Reach reach) {
    List<String> queues = whole.queues().stream().filter(reach.queues()).toList();
    boolean unshared = queues.size() == whole.queues().size();
    ModelPause pause =
        all.paused().stream()
            .filter(model -> model.name().equals(whole.name()))
            .map(
                model ->
                    new ModelPause(
                        model.model(),
                        model.kind(),
                        model.reasonFor(reach.queues()).orElse(""),
                        model.since(),
                        model.until()))
            .findFirst()
            .orElse(null);
    if (reach.isEveryQueue()) {
      return new Model(queues, whole, pause);
    }
    Spend none =
        new Spend(
            whole.name(),
            queues,
            BigDecimal.ZERO,
            BigDecimal.ZERO,
            unshared ? whole.dailyBudget() : null,
            0,
            0,
            BigDecimal.ZERO);
    Spend own =
        all.byQueue().stream()
            .filter(part -> part.name().equals(whole.name()) && queues.containsAll(part.queues()))
            .reduce(none, Spend::plus);
    return new Model(queues, own, pause);
  }
}
