package io.waybill.bench;

import io.waybill.support.Child;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** How long an operator waits for a command on a large ledger, the JVM's start included. */
final class Commands {
  private Commands() {}

  static Figure time(Site site, String name, String... arguments) {
    List<Double> seconds = new ArrayList<>();
    for (int i = 0; i < Rounds.COUNT; i++) {
      long start = System.nanoTime();
      try (Child command = site.jar(Map.of(), arguments)) {
        // A list of every job would not fit in this JVM's heap.
        if (command.awaitCode() != 0) {
          throw new IllegalStateException(command.err());
        }
      }
      seconds.add((System.nanoTime() - start) / 1e9);
    }
    return Figure.of(name, "s", seconds);
  }
}
