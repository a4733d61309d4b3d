package io.waybill.ask;

import java.util.HashSet;
import java.util.Random;
import java.util.Set;

/** Chooses rows from all over a file, and the same ones at each run. */
final class Sample {
  private static final long SEED = 1;

  private Sample() {}

  /**
   * One of each of {@code size} equal stretches of the rows, which count from 0. Its place in the
   * stretch varies, or a file that repeats itself could give only rows of one kind.
   */
  static Set<Long> of(long rows, long size) {
    long stretches = Math.min(size, rows);
    Random places = new Random(SEED);
    Set<Long> chosen = new HashSet<>();
    for (long i = 0; i < stretches; i++) {
      long from = i * rows / stretches;
      long to = (i + 1) * rows / stretches;
      chosen.add(from + (long) (places.nextDouble() * (to - from)));
    }
    return chosen;
  }
}
