package io.waybill.http;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import io.waybill.job.worker.Observer;
import io.waybill.ledger.calls.CallReports.Spend;
import io.waybill.ledger.reports.QueueStats.QueueStatus;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Reach;
import io.waybill.ops.health.Readiness;
import io.waybill.ops.inspect.Overview;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.Threads;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The process's own counters, and the ledger's figures, which are the same on every worker. */
final class Metrics {
  /** Half of the time that Prometheus usually gives a scrape. */
  private static final long PATIENCE_SECONDS = 5;

  private final Operations operations;
  private final Readiness readiness;
  private final PrometheusMeterRegistry process = newRegistry();
  private final WorkMeters work = new WorkMeters(process);

  Metrics(Operations operations, Readiness readiness) {
    Gauge.builder("waybill.http.waiters", operations.poller()::waiting)
        .description("Requests that are waiting for a job")
        .register(process);
    this.operations = operations;
    this.readiness = readiness;
  }

  Observer work() {
    return work;
  }

  /** Without the database, the ledger's figures are left out: an old one would pass for current. */
  String scrape() {
    PrometheusMeterRegistry now = newRegistry();
    try {
      for (Readiness.Check check : readiness.checks()) {
        Tags named = Tags.of("check", check.name());
        gauge(now, "ready", named, flag(check.message() == null), "1 if the check passes");
      }
      picture()
          .ifPresent(
              picture -> {
                picture.queues().forEach(queue -> add(now, queue.status()));
                picture.models().forEach(model -> add(now, model));
              });
      return process.scrape() + now.scrape();
    } finally {
      now.close();
    }
  }

  private Optional<Overview.Picture> picture() {
    if (readiness.databaseTrouble().isPresent()) {
      return Optional.empty();
    }
    return CompletableFuture.supplyAsync(
            this::askLedger, task -> Threads.named("scrape").newThread(task).start())
        .completeOnTimeout(Optional.empty(), PATIENCE_SECONDS, TimeUnit.SECONDS)
        .join();
  }

  private Optional<Overview.Picture> askLedger() {
    try {
      return Optional.of(operations.overview().picture(Reach.ALL));
    } catch (ServerFailure away) {
      return Optional.empty();
    }
  }

  private void add(MeterRegistry to, QueueStatus status) {
    work.expect(status.queue());
    Tags queue = Tags.of("queue", status.queue());
    for (var jobs : status.jobs().entrySet()) {
      Tags state = queue.and("state", jobs.getKey().toString());
      gauge(to, "jobs", state, jobs.getValue(), "Jobs in the ledger");
    }
    Long waited = Objects.requireNonNullElse(status.oldestWaitingSeconds(), 0L);
    gauge(to, "oldest.waiting.seconds", queue, waited, "How long a due job has waited to start");
    gauge(to, "workers", queue, status.workers().size(), "Live workers");
    gauge(to, "queue.paused", queue, flag(status.pausedAt() != null), "1 while paused");
  }

  private static void add(MeterRegistry to, Overview.Model model) {
    Spend spend = model.spend();
    Tags name = Tags.of("model", spend.name());
    String tokens = "Tokens that replies reported";
    counter(to, "model.tokens", name.and("direction", "input"), spend.inputTokens(), tokens);
    counter(to, "model.tokens", name.and("direction", "output"), spend.outputTokens(), tokens);
    counter(to, "model.cost", name, spend.cost(), "Known cost, in the unit of the prices");
    gauge(to, "model.spent.today", name, spend.spentToday(), "Spent of the budget, this UTC day");
    if (spend.dailyBudget() != null) {
      gauge(to, "model.daily.budget", name, spend.dailyBudget(), "The daily budget");
    }
    if (model.pause() != null) {
      gauge(to, "model.held", name.and("hold", model.pause().kind()), 1, "1 while no calls go out");
    }
  }

  private static void gauge(MeterRegistry to, String name, Tags tags, Number value, String help) {
    Gauge.builder("waybill." + name, () -> value).description(help).tags(tags).register(to);
  }

  private static void counter(MeterRegistry to, String name, Tags tags, Number value, String help) {
    // The registry refers to a counter's object weakly, so the value lives in the function.
    FunctionCounter.builder("waybill." + name, to, alive -> value.doubleValue())
        .description(help)
        .tags(tags)
        .register(to);
  }

  private static int flag(boolean value) {
    return value ? 1 : 0;
  }

  private static PrometheusMeterRegistry newRegistry() {
    return new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
  }
}
