package io.waybill.chaos;

import io.waybill.chaos.Step.Trick;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A job whose last call takes {@code millis}, and whose first {@code trickAttempts} misbehave.
 *
 * @param filler a JSON value that only gives the payload its size
 */
record Job(
    Queue queue, String id, Kind kind, long millis, Trick trick, int trickAttempts, String filler) {
  static final int MIB = 1024 * 1024;

  Job playing(Trick newTrick, int attempts) {
    return new Job(queue, id, kind, millis, newTrick, attempts, filler);
  }

  int plannedFailures() {
    return trick == Trick.FAIL ? trickAttempts : 0;
  }

  /** Waybill makes up their ids, so the suite knows them by the one in their payload. */
  List<Job> children() {
    List<Kind> kinds = kind.children();
    return IntStream.range(0, kinds.size())
        .mapToObj(
            i -> new Job(Queue.CAPPED, id + "." + i, kinds.get(i), millis, Trick.NONE, 0, "0"))
        .toList();
  }

  /** How many replies it needs to each of its recorded requests. */
  Map<String, Integer> needs() {
    var needs = new HashMap<>(kind.needs);
    if (!needs.isEmpty() && kind.awaitsSignal()) {
      needs.put("plan-" + signal(), 1);
    }
    return needs;
  }

  /** The value of its signal. */
  int signal() {
    return id.hashCode() >>> 1;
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
    return new Job(queue, id, kind, millis, trick, trickAttempts, value);
  }

  /** What is worth remembering until the run ends. */
  Job emptied() {
    return filled("0");
  }

  String json() {
    return """
        {"id":"%s","kind":"%s","millis":%s,"trick":"%s","trickAttempts":%s,"filler":%s}"""
        .formatted(id, kind, millis, trick, trickAttempts, filler);
  }
}
