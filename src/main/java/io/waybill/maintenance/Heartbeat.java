package io.waybill.maintenance;

import io.waybill.dispatch.Relay;
import io.waybill.ledger.workers.LiveClaims;
import io.waybill.ledger.workers.Presence;
import io.waybill.ledger.workers.Presence.QueueReport;
import io.waybill.runtime.ServerFailure;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps this worker's claims alive, and hears of pauses and of jobs that others have stored. */
public final class Heartbeat {
  private static final Logger LOG = LoggerFactory.getLogger(Heartbeat.class);
  private static final int BEATS_PER_LAPSE = 8;

  /** A listening connection cannot be interrupted, so this bounds a stop. */
  private static final Duration LISTEN = Duration.ofMillis(200);

  private final Presence presence;
  private final LiveClaims claims;
  private final Relay relay;
  private final Supplier<List<QueueReport>> reports;
  private final Supplier<Optional<String>> blocked;
  private final Consumer<Presence.Answer> onBeat;
  private final Runnable onUpgrade;
  private final Runnable onWaits;
  private boolean leaving;
  private long nextBeatNanos = System.nanoTime();
  private Map<String, String> reportedTroubles = Map.of();

  /**
   * {@code onBeat} is told of each heartbeat that succeeds. {@code onUpgrade} is told once, when a
   * newer release waits for this worker to leave, and {@code onWaits} when a wait may be over.
   */
  public Heartbeat(
      Presence presence,
      LiveClaims claims,
      Relay relay,
      Supplier<List<QueueReport>> reports,
      Supplier<Optional<String>> blocked,
      Consumer<Presence.Answer> onBeat,
      Runnable onUpgrade,
      Runnable onWaits) {
    this.onWaits = onWaits;
    this.presence = presence;
    this.claims = claims;
    this.relay = relay;
    this.reports = reports;
    this.blocked = blocked;
    this.onBeat = onBeat;
    this.onUpgrade = onUpgrade;
  }

  public Duration runOnce() {
    List<QueueReport> queues = reports.get();
    Map<String, String> troubles =
        queues.stream().collect(Collectors.toMap(QueueReport::queue, QueueReport::trouble));
    // Until the ledger knows of a newly started queue, a submit says that no worker is alive.
    if (System.nanoTime() - nextBeatNanos >= 0 || !troubles.equals(reportedTroubles)) {
      long sent = System.nanoTime();
      long lapseNanos = presence.lapse().toNanos();
      Presence.Answer answer = presence.beat(claims.snapshot(), queues, blocked.get().orElse(""));
      if (answer.upgradeWaits() && !leaving) {
        leaving = true;
        onUpgrade.run();
      }
      // A worker that is restarted while the upgrade waits must not begin another long job.
      claims.keptAliveUntil(leaving ? sent : sent + lapseNanos / 2);
      onBeat.accept(answer);
      if (!troubles.keySet().equals(reportedTroubles.keySet())) {
        // A queue has no turns to give until the ledger knows of a worker for it.
        relay.wake();
      }
      reportedTroubles = troubles;
      nextBeatNanos = System.nanoTime() + lapseNanos / BEATS_PER_LAPSE;
    }
    Set<String> notices = presence.listen(LISTEN);
    if (notices.contains("due")) {
      relay.notice();
    }
    if (notices.contains("waits")) {
      onWaits.run();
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
