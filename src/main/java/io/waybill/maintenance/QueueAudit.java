package io.waybill.maintenance;

import io.waybill.consume.QueueWorker;
import io.waybill.ledger.jobs.Recovery;
import io.waybill.ledger.jobs.Recovery.Missing;
import io.waybill.runtime.ServerFailure;
import io.waybill.worker.Node;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds queued jobs whose messages are gone, after a purge, a deleted queue or a wiped broker. It
 * acts only on a shortfall seen twice running, and only on jobs that were the oldest both times:
 * while a backlog drains, one count can be off by whatever is on the wire.
 */
public final class QueueAudit {
  private static final Logger LOG = LoggerFactory.getLogger(QueueAudit.class);

  private final Node node;
  private final Recovery recovery;
  private final Duration interval;
  private Map<String, Missing> lastTime = Map.of();

  public QueueAudit(Node node) {
    this.node = node;
    this.recovery = new Recovery(node.ledger());
    this.interval = node.settings().auditInterval();
  }

  public Duration runOnce() {
    Map<String, Missing> earlier = lastTime;
    lastTime = new HashMap<>();
    // Only queues consumed here: with no worker to file its letter, an expired job would look lost.
    node.workers().stream()
        .filter(QueueWorker::isRunning)
        .forEach(worker -> audit(worker.queue(), earlier));
    return interval;
  }

  private void audit(String queue, Map<String, Missing> earlier) {
    long asked = recovery.now();
    long ready;
    try {
      ready = node.broker().topology().readyMessages(queue).orElse(0);
    } catch (ServerFailure e) {
      LOG.debug("queue={} cannot be counted: {}", queue, e.getMessage());
      return;
    }
    Missing now = recovery.countMissing(queue, ready, asked, interval.dividedBy(4));
    if (now.jobs() <= 0) {
      return;
    }
    Missing before = earlier.get(queue);
    long jobs =
        before == null
            ? 0
            : recovery.redispatch(queue, before, Math.min(before.jobs(), now.jobs()));
    if (jobs == 0) {
      lastTime.put(queue, now);
    } else {
      LOG.warn("queue={} {} queued jobs have no message, and are dispatched again", queue, jobs);
      node.wakeRelay();
    }
  }
}
