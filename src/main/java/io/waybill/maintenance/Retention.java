package io.waybill.maintenance;

import io.waybill.job.JobState;
import io.waybill.ledger.jobs.Pruner;
import io.waybill.ledger.jobs.Queues;
import io.waybill.runtime.text.Durations;
import io.waybill.worker.Node;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Prunes done and cancelled jobs as they come of age. Dead ones stay, for someone to replay. */
public final class Retention {
  private static final Logger LOG = LoggerFactory.getLogger(Retention.class);
  private static final Duration LONGEST_REST = Duration.ofHours(1);

  private final Node node;
  private final Duration age;

  public Retention(Node node, Duration age) {
    this.node = node;
    this.age = age;
  }

  /** One pass over every queue; answers how long to rest. */
  public Duration runOnce() {
    Pruner pruner = new Pruner(node.ledger());
    long pruned = 0;
    for (Queues.Queue queue : new Queues(node.ledger()).all()) {
      for (JobState state : List.of(JobState.DONE, JobState.CANCELLED)) {
        for (Long after = 0L; after != null; ) {
          Pruner.Batch batch = pruner.prune(queue.name(), state, age, after);
          pruned += batch.pruned();
          after = batch.next();
        }
      }
    }
    if (pruned > 0) {
      LOG.info("pruned {} jobs that finished over {} ago", pruned, Durations.format(age));
    }
    return Collections.min(List.of(age, LONGEST_REST));
  }
}
