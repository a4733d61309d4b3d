package io.waybill.chaos;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How an episode or a part of the heavy load went.
 *
 * @param name its row in the report
 * @param breaches the broken promises that are no {@link Violation}, such as a fault's own
 */
record Outcome(String name, Audit audit, Duration recovery, List<String> breaches) {
  /** Only the doomed jobs and those that refuse may end dead, and only some may run again. */
  static List<String> breaches(
      Load load, List<History> jobs, Audit audit, Set<String> doomed, Predicate<String> mayRepeat) {
    var dying = new HashSet<>(doomed);
    load.accepted().stream()
        .filter(job -> job.trick() == Step.Trick.REFUSE)
        .map(Job::id)
        .forEach(dying::add);
    var found = new ArrayList<String>();
    Set<String> guilty =
        audit.violations().values().stream().flatMap(List::stream).collect(Collectors.toSet());
    note(found, "jobs broke a promise", jobs, job -> guilty.contains(job.id()));
    note(
        found, "healthy jobs ended dead", jobs, job -> job.is("dead") && !dying.contains(job.id()));
    note(
        found,
        "jobs should have ended dead",
        jobs,
        job -> !job.is("dead") && dying.contains(job.id()));
    note(
        found,
        "jobs spent an attempt or repeated a call",
        jobs,
        job -> job.ranAgain() && !mayRepeat.test(job.id()));
    return found;
  }

  static void note(List<String> found, String what, List<History> jobs, Predicate<History> test) {
    List<History> guilty = jobs.stream().filter(test).toList();
    if (!guilty.isEmpty()) {
      found.add(guilty.size() + " " + what + ", such as " + guilty.get(0));
    }
  }

  boolean passed() {
    return failures().isEmpty();
  }

  List<String> failures() {
    Stream<String> violations =
        audit.violations().entrySet().stream()
            .map(
                each ->
                    "%d %s, such as %s"
                        .formatted(
                            each.getValue().size(),
                            each.getKey(),
                            each.getValue().stream().limit(3).toList()));
    return Stream.concat(violations, breaches.stream()).toList();
  }
}
