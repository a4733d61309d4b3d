package io.waybill.ops.inspect;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.models.CallReports;
import io.waybill.ledger.models.CallReports.HeldModel;
import io.waybill.ledger.models.Spending;
import io.waybill.ledger.models.Spending.Spend;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.ledger.reports.QueueStats.QueueStatus;
import io.waybill.ledger.reports.Searches;
import io.waybill.ledger.reports.Throughput;
import io.waybill.ledger.reports.Throughput.Minute;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What the console and the metrics ask over and over. The answers are {@link CachedAnswer} for a
 * while.
 */
public final class Overview {
  /** The whole ledger, as it was at {@code asOf}. */
  public record Picture(Instant asOf, List<Queue> queues, List<Model> models) {
    /** Only the chosen queues, and the models that they use. */
    public Picture within(Predicate<String> chosen) {
      return new Picture(
          asOf,
          queues.stream().filter(queue -> chosen.test(queue.status().queue())).toList(),
          models.stream()
              .filter(model -> model.queues().stream().anyMatch(chosen))
              .map(
                  model ->
                      new Model(
                          model.queues().stream().filter(chosen).toList(),
                          model.spend(),
                          model.hold()))
              .toList());
    }
  }

  public record Queue(@JsonUnwrapped QueueStatus status, List<Minute> lastHour) {}

  /** {@code hold} is null while the model is being called. */
  public record Model(List<String> queues, @JsonUnwrapped Spend spend, @Nullable Hold hold) {}

  /** See {@link HeldModel}. */
  public record Hold(String kind, String reason, Instant since, @Nullable Instant until) {}

  /** So few are counted in no time, and then a client sees at once what it has just done. */
  private static final long FEW_JOBS = 10_000;

  private final Ledger ledger;
  private final CachedAnswer<Picture> picture = new CachedAnswer<>(this::take);
  private final Map<String, CachedAnswer<Causes>> causes = new ConcurrentHashMap<>();

  public Overview(Ledger ledger) {
    this.ledger = ledger;
  }

  public Picture picture() {
    Picture taken = picture.get();
    long jobs =
        taken.queues().stream()
            .flatMap(queue -> queue.status().jobs().values().stream())
            .mapToLong(count -> count)
            .sum();
    if (jobs < FEW_JOBS) {
      picture.forget();
    }
    return taken;
  }

  public Causes causes(String queue) {
    return causes
        .computeIfAbsent(
            queue, key -> new CachedAnswer<>(() -> Causes.in(new Searches(ledger), key)))
        .get();
  }

  /** An operator has changed something, and expects to see it. */
  public void refresh() {
    picture.forget();
    causes.values().forEach(CachedAnswer::forget);
  }

  private Picture take() {
    Instant now = Instant.now();
    List<QueueStatus> queues = new QueueStats(ledger).queues();
    Map<String, List<Minute>> minutes = new Throughput(ledger).lastHour();
    List<HeldModel> held = new CallReports(ledger).held();
    return new Picture(
        now,
        queues.stream()
            .map(queue -> new Queue(queue, minutes.getOrDefault(queue.queue(), List.of())))
            .toList(),
        new Spending(ledger)
            .byModel().stream()
                .map(spend -> new Model(spend.queues(), spend, hold(spend.name(), held)))
                .toList());
  }

  private static @Nullable Hold hold(String name, List<HeldModel> held) {
    return held.stream()
        .filter(model -> model.name().equals(name))
        .map(model -> new Hold(model.hold(), model.reason(), model.since(), model.until()))
        .findFirst()
        .orElse(null);
  }
}
