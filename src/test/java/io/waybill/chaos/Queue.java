package io.waybill.chaos;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The queues of {@code chaos.camel.yaml}. */
enum Queue {
  /** Results take the group commit. */
  PLAIN,
  /** Results take a transaction each, in which {@code onCommit} writes a row. */
  WRITING,
  /** One slot behind a large prefetch buffer. */
  NARROW,
  /** Two attempts of three seconds. */
  TIMED;

  /** The queues that carry the steady load. */
  static final List<Queue> LOADED = List.of(PLAIN, WRITING);

  static boolean isWorkQueue(String name) {
    return Arrays.stream(values()).anyMatch(queue -> queue.toString().equals(name));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
