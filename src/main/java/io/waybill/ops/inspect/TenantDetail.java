package io.waybill.ops.inspect;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.waybill.ledger.calls.CallReports.Usage;
import io.waybill.ledger.reports.QueueStats.QueueStatus;
import io.waybill.ledger.reports.QueueStats.Tally;
import io.waybill.ledger.reports.Tenants.Tenant;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One tenant.
 *
 * @param queues those in which it has jobs, with only its own counted
 * @param days its model calls on each of the last 30 UTC days that has any; null if the reader may
 *     not see its spend
 */
public record TenantDetail(
    @JsonUnwrapped Tenant summary,
    List<QueueStatus> queues,
    List<Obstacle> obstacles,
    @Nullable Usage days) {
  private static final int DAYS = 30;

  static TenantDetail of(
      Tenant summary, List<QueueStatus> queues, List<Obstacle> obstacles, @Nullable Usage days) {
    List<QueueStatus> used =
        queues.stream().filter(queue -> new Tally(queue.jobs(), 0).total() > 0).toList();
    List<String> busy =
        used.stream()
            .filter(queue -> new Tally(queue.jobs(), 0).unfinished() > 0)
            .map(QueueStatus::queue)
            .toList();
    return new TenantDetail(
        summary,
        used,
        obstacles.stream().filter(each -> each.queues().stream().anyMatch(busy::contains)).toList(),
        days);
  }

  /** So that the first day is whole. */
  static Duration sinceFirstDay() {
    Instant now = Instant.now();
    return Duration.between(now.truncatedTo(ChronoUnit.DAYS), now).plusDays(DAYS - 1);
  }
}
