package io.waybill.ops;

import io.waybill.job.Limits;
import io.waybill.job.UnknownGroup;
import io.waybill.job.UnknownJob;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.reports.Groups;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Listings.JobSummary;
import io.waybill.ledger.reports.Scope;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the queue, the group or the jobs that an operator names. */
final class Scopes {
  private final Queues queues;
  private final Groups groups;
  private final Listings listings;

  Scopes(Ledger ledger) {
    queues = new Queues(ledger);
    groups = new Groups(ledger);
    listings = new Listings(ledger);
  }

  Scope of(String queue, @Nullable String group, @Nullable String tenant) {
    String known = queues.named(queue).name();
    Optional.ofNullable(tenant).ifPresent(Limits::checkTenant);
    return group == null
        ? Scope.of(known).forTenant(tenant)
        : groups
            .scope(known, Limits.checkGroup(group), tenant)
            .orElseThrow(() -> new UnknownGroup(queue, group));
  }

  /** Each once, or {@link UnknownJob}. */
  List<JobSummary> jobs(String queue, List<String> ids) {
    Map<String, JobSummary> found =
        listings.byId(queue, ids.stream().filter(id -> Limits.idProblem(id) == null).toList());
    return ids.stream()
        .distinct()
        .map(id -> Optional.ofNullable(found.get(id)).orElseThrow(() -> new UnknownJob(queue, id)))
        .toList();
  }
}
