package io.waybill.maintenance;

import io.waybill.consume.QueueWorker;
import io.waybill.ledger.jobs.Presence;
import io.waybill.ledger.jobs.Presence.QueueReport;
import io.waybill.runtime.ServerFailure;
import io.waybill.worker.Node;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps this worker's claims alive, and hears of pauses and of jobs that others have stored. */
public final class Heartbeat {
  private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);
  private static final int BEATS_PER_LAPSE = 8;

  /** A listening connection cannot be interrupted, so this bounds a stop. */
  private static final Duration LISTEN = Duration.ofMillis(200);

  private final Node node;
  private final Presence presence;
  private final long intervalNanos;
  private long nextBeatNanos = System.nanoTime();
  private Map<String, String> reportedTroubles = Map.of();

  public Heartbeat(Node node) {
    this.node = node;
    Duration lapse = node.settings().lapse();
    this.presence = new Presence(node.ledger(), node.id(), node.name(), lapse);
    this.intervalNanos = lapse.toNanos() / BEATS_PER_LAPSE;
  }

  public Duration runOnce() {
    List<QueueReport> queues =
        node.workers().stream().map(QueueWorker::report).flatMap(Optional::stream).toList();
    Map<String, String> troubles =
        queues.stream().collect(Collectors.toMap(QueueReport::queue, QueueReport::trouble));
    // Until the ledger knows of a newly started queue, a submit says that no worker is alive.
    if (System.nanoTime() - nextBeatNanos >= 0 || !troubles.equals(reportedTroubles)) {
      long sent = System.nanoTime();
      Set<String> paused = presence.beat(node.liveClaims().snapshot(), queues);
      boolean wasFresh = node.liveClaims().areKeptAlive();
      node.liveClaims().keptAliveUntil(sent + intervalNanos * BEATS_PER_LAPSE / 2);
      node.workers().forEach(worker -> worker.setPaused(paused.contains(worker.queue())));
      if (!wasFresh) {
        node.workers().forEach(QueueWorker::wake);
      }
      reportedTroubles = troubles;
      nextBeatNanos = System.nanoTime() + intervalNanos;
    }
    Set<String> notices = presence.listen(LISTEN);
    if (notices.contains("due")) {
      node.wakeRelay();
    }
    if (notices.contains("queues")) {
      nextBeatNanos = System.nanoTime();
    }
    return Duration.ZERO;
  }

  public void signOff() {
    try {
      presence.close();
    } catch (ServerFailure e) {
      LOG.debug("The worker's row is left to lapse: {}", e.getMessage());
    }
  }
}
