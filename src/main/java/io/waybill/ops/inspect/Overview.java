package io.waybill.ops.inspect;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.waybill.ledger.models.CallReports;
import io.waybill.ledger.models.CallReports.PausedModel;
import io.waybill.ledger.models.CallReports.Spend;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.ledger.reports.QueueStats.Minute;
import io.waybill.ledger.reports.QueueStats.QueueStatus;
import io.waybill.ledger.reports.QueueStats.Tally;
import io.waybill.ledger.reports.Scope;
import io.waybill.ops.access.Reach;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

  /** See {@link PausedModel}. */
  public record Hold(
      String model, String kind, String reason, Instant since, @Nullable Instant until) {}

  /** Only unfinished jobs are counted one by one. With so few, a client sees what it just did. */
  private static final long FEW_UNFINISHED = 10_000;

  private final QueueStats stats;
  private final CallReports calls;
  private final Listings listings;
  private final CachedAnswer<Picture> picture = new CachedAnswer<>(this::take);
  private final Map<String, CachedAnswer<Causes>> causes = new ConcurrentHashMap<>();

  public Overview(QueueStats stats, CallReports calls, Listings listings) {
    this.stats = stats;
    this.calls = calls;
    this.listings = listings;
  }

  public Picture picture() {
    Picture taken = picture.get();
    long unfinished =
        taken.queues().stream()
            .mapToLong(queue -> new Tally(queue.status().jobs(), 0).unfinished())
            .sum();
    if (unfinished < FEW_UNFINISHED) {
      picture.forget();
    }
    return taken;
  }

  /** A tenant sees its own counts, and nothing of the models, the workers or other tenants. */
  public Picture picture(Reach reach) {
    Picture all = picture().within(reach.queues());
    if (reach.tenant() == null) {
      return all;
    }
    List<QueueStatus> queues = all.queues().stream().map(Queue::status).toList();
    var counts = stats.countsOf(reach.tenant(), queues.stream().map(QueueStatus::queue).toList());
    return new Picture(
        Instant.now(),
        queues.stream()
            .map(
                each ->
                    new QueueStatus(
                        each.queue(),
                        Objects.requireNonNull(counts.get(each.queue())),
                        null,
                        each.pausedAt(),
                        null,
                        null,
                        List.of()))
            .map(own -> new Queue(own, List.of()))
            .toList(),
        List.of());
  }

  /** Why the dead jobs died. */
  public Causes causes(Scope scope) {
    return scope.equals(Scope.of(scope.queue()))
        ? causes
            .computeIfAbsent(
                scope.queue(), name -> new CachedAnswer<>(() -> Causes.in(listings, scope)))
            .get()
        : Causes.in(listings, scope);
  }

  /** An operator has changed something, and expects to see it. */
  public void refresh() {
    picture.forget();
    causes.values().forEach(CachedAnswer::forget);
  }

  private Picture take() {
    Instant now = Instant.now();
    List<QueueStatus> queues = stats.queues();
    Map<String, List<Minute>> minutes = stats.lastHour();
    List<PausedModel> held = calls.paused();
    return new Picture(
        now,
        queues.stream()
            .map(queue -> new Queue(queue, minutes.getOrDefault(queue.queue(), List.of())))
            .toList(),
        calls.spending().stream()
            .map(spend -> new Model(spend.queues(), spend, hold(spend.name(), held)))
            .toList());
  }

  private static @Nullable Hold hold(String name, List<PausedModel> held) {
    return held.stream()
        .filter(model -> model.name().equals(name))
        .map(
            model ->
                new Hold(model.model(), model.hold(), model.reason(), model.since(), model.until()))
        .findFirst()
        .orElse(null);
  }
}
