package io.waybill.chaos;

import io.waybill.chaos.Step.Trick;

/**
 * A job whose call takes {@code millis}, and whose first {@code trickAttempts} misbehave.
 *
 * @param filler a JSON value that only gives the payload its size
 */
record Job(Queue queue, String id, long millis, Trick trick, int trickAttempts, String filler) {
  static final int MIB = 1024 * 1024;

  Job playing(Trick newTrick, int attempts) {
    return new Job(queue, id, millis, newTrick, attempts, filler);
  }

  /** With one long string. */
  Job padded(int mebibytes) {
    return filled('"' + "x".repeat(mebibytes * MIB) + '"');
  }

  /** With millions of empty objects, which take far more room parsed than as text. */
  Job dense(int mebibytes) {
    return filled("[" + "{},".repeat(mebibytes * MIB / 3) + "{}]");
  }

  private Job filled(String value) {
    return new Job(queue, id, millis, trick, trickAttempts, value);
  }

  /** What is worth remembering until the run ends. */
  Job emptied() {
    return filled("0");
  }

  String json() {
    return "{\"id\":\"%s\",\"millis\":%s,\"trick\":\"%s\",\"trickAttempts\":%s,\"filler\":%s}"
        .formatted(id, millis, trick, trickAttempts, filler);
  }
}
