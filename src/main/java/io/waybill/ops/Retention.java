package io.waybill.ops;

import io.waybill.job.Durations;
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
    node.migrate();
    long pruned = Operations.of(node).prune(null, age, /* deadToo= */ false, Progress.NONE);
    if (pruned > 0) {
      LOG.info("pruned {} jobs that finished over {} ago", pruned, Durations.format(age));
    }
    return Collections.min(List.of(age, LONGEST_REST));
  }
}
