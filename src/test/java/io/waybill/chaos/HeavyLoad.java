package io.waybill.chaos;

import io.waybill.support.Patience;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * Submits waves at a steady rate, whatever is broken. Between faults it can hurry. During one it
 * does not, since on a machine with no time to spare a restart alone takes minutes.
 */
final class HeavyLoad {
  private static final int PARTS_OF_A_WAVE = 6;

  private static final int SHORT_BACKLOG = 2000;

  private final Rig rig;
  private final int rate;
  private final Random seeds;
  private final WaveAudit audit;
  private final Instant start = Instant.now();
  private Instant nextAtRate = start;
  private volatile long accepted;
  private volatile long goal;
  private volatile boolean stopping;
  private @Nullable Connection connection;

  HeavyLoad(Rig rig, int rate, long seed, WaveAudit audit) {
    this.rig = rig;
    this.rate = rate;
    this.seeds = new Random(seed);
    this.audit = audit;
  }

  /** With their children, which count as soon as their parent does. */
  long accepted() {
    return accepted;
  }

  /** Submits as fast as the workers keep up, until so many jobs have been accepted in all. */
  void hurryTo(long jobs) {
    goal = jobs;
  }

  /** Ends {@link #run} with the present wave. */
  void stop() {
    stopping = true;
  }

  /** Gives the jobs a second that it reached. */
  long run() throws InterruptedException {
    try {
      for (int number = 1; !stopping; number++) {
        submit(new Wave(rig, number, seeds.nextLong()));
      }
      return accepted * 1000 / Duration.between(start, Instant.now()).toMillis();
    } finally {
      disconnect();
    }
  }

  private void submit(Wave wave) throws InterruptedException {
    long earlier = accepted;
    for (int part = 0; part < PARTS_OF_A_WAVE; part++) {
      awaitTurn();
      Instant began = Instant.now();
      long before = accepted;
      wave.addPart();
      send(wave);
      accepted = earlier + wave.accepted().size();
      nextAtRate = began.plusMillis((accepted - before) * 1000 / rate);
    }
    wave.addLastSignals();
    send(wave);
    wave.close();
    audit.add(wave);
  }

  private void awaitTurn() throws InterruptedException {
    while (Instant.now().isBefore(nextAtRate) && !(accepted < goal && isBacklogShort())) {
      Thread.sleep(
          Math.max(0, Math.min(100, Duration.between(Instant.now(), nextAtRate).toMillis())));
    }
  }

  private boolean isBacklogShort() {
    try {
      return rig.query(
              "SELECT FROM waybill.live ORDER BY seq DESC OFFSET ? LIMIT 1",
              row -> true,
              SHORT_BACKLOG)
          .isEmpty();
    } catch (IllegalStateException databaseAway) {
      return false;
    }
  }

  private void send(Wave wave) {
    Patience.until(
        "a submit of the heavy load",
        () -> {
          try {
            if (connection == null) {
              connection = rig.database.connect();
            }
            wave.send(connection);
            return true;
          } catch (SQLException databaseAway) {
            disconnect();
            return false;
          }
        });
  }

  private void disconnect() {
    try (Connection old = connection) {
      connection = null;
    } catch (SQLException alreadyGone) {
      // Gone is what was wanted.
    }
  }
}
