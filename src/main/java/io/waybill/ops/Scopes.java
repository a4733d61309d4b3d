package io.waybill.ops;

import io.waybill.job.Limits;
import io.waybill.job.UnknownGroup;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.Queues;
import io.waybill.ledger.reports.Groups;
import io.waybill.ledger.reports.Scope;
import org.jspecify.annotations.Nullable;

/** Finds the queue or the group that an operator names. */
final class Scopes {
  private final Queues queues;
  private final Groups groups;

  Scopes(Ledger ledger) {
    queues = new Queues(ledger);
    groups = new Groups(ledger);
  }

  Scope of(String queue, @Nullable String group) {
    String known = queues.named(queue).name();
    return group == null
        ? Scope.of(known)
        : groups
            .scope(known, Limits.checkGroup(group))
            .orElseThrow(() -> new UnknownGroup(queue, group));
  }
}
