package io.waybill.maintenance;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.removal.Pruner;
import io.waybill.runtime.Progress;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Prunes done and cancelled jobs as they come of age. Dead ones stay, for someone to replay. */
public final class Retention {
  private static final Logger LOG = LoggerFactory.getLogger(Retention.class);
  private static final Duration LONGEST_REST = Duration.ofHours(1);

  private final Ledger ledger;
  private final Duration age;

  public Retention(Ledger ledger, Duration age) {
    this.ledger = ledger;
    this.age = age;
  }

  /** One pass over every queue; answers how long to rest. */
  public Duration runOnce() {
    long pruned =
        new Pruner(ledger)
            .prune(new Queues(ledger).all(), age, /* deadToo= */ false, Progress.NONE);
    if (pruned > 0) {
      LOG.info(
          "pruned {} that finished over {} ago", Texts.count(pruned, "job"), Durations.format(age));
    }
    return Collections.min(List.of(age, LONGEST_REST));
  }
}
