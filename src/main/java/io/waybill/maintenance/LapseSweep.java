package io.waybill.maintenance;

import io.waybill.ledger.jobs.Recovery;
import io.waybill.worker.Node;
import java.time.Duration;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes back the jobs of workers that died or froze. */
public final class LapseSweep {
  private static final Logger LOG = LoggerFactory.getLogger(LapseSweep.class);

  private final Node node;
  private final Recovery recovery;
  private final Duration lapse;

  public LapseSweep(Node node) {
    this.node = node;
    this.recovery = new Recovery(node.ledger());
    this.lapse = node.settings().lapse();
  }

  public Duration runOnce() {
    Map<String, Long> ended = recovery.endLapsedClaims(node.id(), lapse);
    ended.forEach(
        (queue, jobs) -> LOG.warn("queue={} {} running jobs lost their worker", queue, jobs));
    if (recovery.letOutSuspects() || !ended.isEmpty()) {
      node.wakeRelay();
    }
    return ended.isEmpty() ? lapse.dividedBy(15) : Duration.ZERO;
  }
}
