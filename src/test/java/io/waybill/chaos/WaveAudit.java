package io.waybill.chaos;

import io.waybill.support.Patience;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/**
 * Judges each wave as soon as it is over, and then keeps only its counts and a digest of its rows,
 * so that memory does not grow with the run.
 */
final class WaveAudit {
  /** A load that the machine cannot carry waits here, and shows as a lower rate. */
  private static final int MOST_UNFINISHED_WAVES = 25;

  /** Longer than any freeze, after which a worker may still call for a job that is done. */
  private static final Duration LATE_CALLS = Duration.ofMinutes(1);

  private record Judged(Wave wave, int callsHeard, Outcome outcome, Instant at) {}

  private final Rig rig;
  private final BlockingQueue<Wave> unfinished = new ArrayBlockingQueue<>(MOST_UNFINISHED_WAVES);
  private final Deque<Judged> recent = new ArrayDeque<>();
  private final List<Outcome> outcomes = new ArrayList<>();
  private final Map<String, String> digests = new LinkedHashMap<>();
  private final Map<String, Long> mix = new TreeMap<>();
  private final AtomicLong judged = new AtomicLong();
  private volatile boolean stopping;

  WaveAudit(Rig rig) {
    this.rig = rig;
  }

  void add(Wave wave) throws InterruptedException {
    unfinished.put(wave);
  }

  long judged() {
    return judged.get();
  }

  /** Ends {@link #run} once the waves so far are judged. */
  void stop() {
    stopping = true;
  }

  /** Complete once {@link #run} has ended. */
  Map<String, Long> mix() {
    return mix;
  }

  List<Outcome> run() throws InterruptedException {
    while (!stopping || !unfinished.isEmpty()) {
      Wave wave = unfinished.peek();
      if (wave != null && persistently(() -> wave.isOver(rig))) {
        judge(wave);
        unfinished.remove();
      } else {
        Thread.sleep(1000);
      }
      forgetBefore(Instant.now().minus(LATE_CALLS));
    }
    forgetBefore(Instant.MAX);
    digests.forEach(this::lookAgain);
    return outcomes;
  }

  private void judge(Wave wave) {
    digests.put(wave.prefix, persistently(wave::digest));
    recent.add(new Judged(wave, wave.callsHeard(), outcomeOf(wave), Instant.now()));
    wave.mix().forEach((sort, count) -> mix.merge(sort, count, Long::sum));
    judged.addAndGet(recent.getLast().outcome.audit().accepted());
  }

  private void forgetBefore(Instant time) {
    while (!recent.isEmpty() && recent.element().at.isBefore(time)) {
      Judged old = recent.remove();
      boolean heardMore = old.wave.callsHeard() > old.callsHeard;
      outcomes.add(heardMore && old.outcome.passed() ? outcomeOf(old.wave) : old.outcome);
      old.wave.forget();
    }
  }

  private Outcome outcomeOf(Wave wave) {
    return told(persistently(wave::outcome));
  }

  /** A later fault must not have lost or changed what was committed, nor added to it. */
  private void lookAgain(String prefix, String digest) {
    var observer = new Observer(rig, prefix, rig.service.log);
    if (!observer.digest().equals(digest)) {
      var changed = new Audit(0, 0, 0, Map.of(Violation.COMMITTED_TWICE, List.of(prefix)), 0, 0);
      outcomes.add(
          told(
              new Outcome(
                  Wave.NAME, changed, Duration.ZERO, List.of("its rows changed after its audit"))));
    }
  }

  private static Outcome told(Outcome outcome) {
    outcome
        .failures()
        .forEach(failure -> System.err.println("chaos: the heavy load FAILED: " + failure));
    return outcome;
  }

  /** The database may go away during a look. */
  private static <T> T persistently(Supplier<T> look) {
    var seen = new AtomicReference<T>();
    Patience.until(
        "a look at the ledger",
        () -> {
          try {
            seen.set(look.get());
          } catch (IllegalStateException e) {
            if (!(e.getCause() instanceof SQLException)) {
              throw e;
            }
          }
          return seen.get() != null;
        });
    return seen.get();
  }
}
