package io.waybill.ops;

import io.waybill.job.Limits;
import io.waybill.job.UnknownGroup;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.Queues;
import io.waybill.ledger.reports.Groups;
import io.waybill.ledger.reports.Scope;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds the queue or the group that an operator names. */
final class Scopes {
  private final Queues queues;
  private final Groups groups;

  Scopes(Ledger ledger) {
    queues = new Queues(ledger);
    groups = new Groups(ledger);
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
}
