package io.waybill.bench;

import java.io.IOException;
import java.time.Duration;

/**
 * Lets contestants in different JVMs run their rounds in turns. A shared machine's speed drifts by
 * more than the contestants differ, and this way the drift falls on all of them alike.
 */
final class Turn {
  /** The system property with which a {@link Runner} says that it hands out the turns. */
  static final String TAKEN = "bench.turns";

  /** The line with which a contestant gives way. Any input hands it the next turn. */
  static final String OVER = "turn over";

  private Turn() {}

  /** Does the clean-up that would otherwise run in another's turn, and waits for the next. */
  static void await(Site site) throws IOException {
    site.db.execute("vacuum analyze");
    site.db.admin().execute("checkpoint");
    Rounds.sleep(Duration.ofMillis(500));
    if (Boolean.getBoolean(TAKEN)) {
      System.out.println(OVER);
      var unused = System.in.read();
    }
  }
}
