package io.waybill.chaos;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The verdict on some accepted jobs.
 *
 * @param violations the guilty jobs and groups, for each violation that has any
 */
record Audit(
    long accepted,
    long done,
    long dead,
    Map<Violation, List<String>> violations,
    long repeatedCalls,
    long reusedReplies) {

  /** Judges jobs and groups that should all have finished by {@code deadline}. */
  static Audit of(Collection<History> jobs, Collection<GroupEnd> groups, Instant deadline) {
    var violations = new EnumMap<Violation, List<String>>(Violation.class);
    Map<String, List<History>> lanes =
        jobs.stream()
            .filter(job -> job.turn() != null)
            .collect(Collectors.groupingBy(job -> job.turn().lane()));
    for (Violation violation : Violation.values()) {
      var guilty = new ArrayList<>(ids(jobs, job -> violation.isIn(job, lanes, deadline)));
      groups.stream()
          .filter(group -> group.has(violation, deadline))
          .forEach(group -> guilty.add(group.name()));
      violations.put(violation, guilty);
    }
    violations.values().removeIf(List::isEmpty);
    return new Audit(
        jobs.size(),
        ids(jobs, job -> job.is("done")).size(),
        ids(jobs, job -> job.is("dead")).size(),
        violations,
        jobs.stream().mapToLong(History::repeatedCalls).sum(),
        jobs.stream().mapToLong(job -> job.purchases().reused()).sum());
  }

  boolean clean() {
    return violations.isEmpty();
  }

  int count(Violation violation) {
    return violations.getOrDefault(violation, List.of()).size();
  }

  private static List<String> ids(Collection<History> jobs, Predicate<History> test) {
    return jobs.stream().filter(test).map(History::id).sorted().toList();
  }
}
