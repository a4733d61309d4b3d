package io.waybill.chaos;

import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** How one episode went. {@code breaches} are the failures of that fault's own promises. */
record Outcome(Scenario scenario, Audit audit, Duration recovery, List<String> breaches) {
  boolean passed() {
    return failures().isEmpty();
  }

  List<String> failures() {
    return audit.clean()
        ? breaches
        : Stream.concat(Stream.of(audit.toString()), breaches.stream()).toList();
  }
}
