package io.waybill.ops.inspect;

import io.waybill.job.Limits;
import io.waybill.job.UnknownGroup;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.reports.Groups;
import io.waybill.ledger.reports.Groups.Group;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.Listings.Page;
import io.waybill.ledger.reports.Scope;
import io.waybill.ops.access.Reach;
import org.jspecify.annotations.Nullable;

/** Reads groups, as someone may see them. */
public final class GroupProgress {
  private final Queues queues;
  private final Groups groups;
  private final Obstacles obstacles;

  public GroupProgress(Ledger ledger, Obstacles obstacles) {
    this.obstacles = obstacles;
    queues = new Queues(ledger);
    groups = new Groups(ledger);
  }

  public Group named(Reach reach, String queue, String name) {
    return groups
        .named(queues.named(queue).name(), Limits.checkGroup(name), reach.tenant())
        .map(group -> shown(group, reach))
        .orElseThrow(() -> new UnknownGroup(queue, name));
  }

  /** A page of those in one queue or in all, latest first. Start after 0. */
  public Page<Group> page(Reach reach, @Nullable String queue, long after, int limit) {
    return groups
        .page(
            queues.names(reach.only(queue).queues()),
            reach.tenant(),
            after,
            Inspector.pageSize(limit))
        .map(group -> shown(group, reach));
  }

  private Group shown(Group group, Reach reach) {
    boolean stands =
        !group.isFinished()
            && group.secondsLeft() != null
            && obstacles.stopAll(
                new JobSet(new Scope(group.queue(), group.id(), null)), group.jobs());
    return group.with(
        stands ? null : group.secondsLeft(),
        group.then() != null && reach.queues().test(group.then()) ? group.then() : null);
  }
}
