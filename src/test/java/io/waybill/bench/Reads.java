package io.waybill.bench;

import io.waybill.support.Child;
import java.util.ArrayList;
import java.util.List;

/** How long an operator waits for a command on a large ledger, the JVM's start included. */
final class Reads {
  private Reads() {}

  static List<Figure> measure(Site site) {
    return List.of(
        time(site, "status", "status"),
        time(site, "list-all", "list", site.queue, "--state", "done"),
        time(site, "show", "show", site.queue, Site.id(0)));
  }

  private static Figure time(Site site, String name, String... arguments) {
    List<Double> seconds = new ArrayList<>();
    for (int i = 0; i < Drain.ROUNDS; i++) {
      long start = System.nanoTime();
      try (Child command = site.jar(site.db.url(), arguments)) {
        // The list would not fit in this JVM's heap.
        if (command.awaitCode() != 0) {
          throw new IllegalStateException(command.err());
        }
      }
      seconds.add((System.nanoTime() - start) / 1e9);
    }
    return Figure.of(name, "s", seconds);
  }
}
