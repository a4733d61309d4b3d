package io.waybill.ledger.waits;

import io.waybill.job.StepTable;
import io.waybill.job.StepTable.Lost;
import io.waybill.job.StepTable.Step;
import io.waybill.job.StepTable.Stop;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Finds the jobs that would go on from a step which a deploy has taken away. */
public final class LostSteps {
  private static final Sql LIVE_ROUTES = Sql.of(LostSteps.class, "live-routes");
  private static final Sql USED = Sql.of(LostSteps.class, "used-steps");
  private static final Sql COUNT = Sql.of(LostSteps.class, "count-stops");
  private static final Sql OF_JOB = Sql.of(LostSteps.class, "stop-of");

  /** So many of a queue's unfinished jobs have lost the same step. */
  public record Count(String queue, Lost lost, long jobs) {
    public static final String ADVICE =
        "each is dead when its wait ends, unless you bring the step back";

    public String describe() {
      return (jobs == 1 ? "1 job waits " : jobs + " jobs wait ") + lost.where();
    }
  }

  private final Ledger ledger;

  public LostSteps(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Those that no live worker can go on with. Nothing is known of a queue that has no worker. */
  public List<Count> count() {
    return count(liveRoutes());
  }

  /** Those that a worker with these steps cannot go on with. */
  public List<Count> count(String queue, List<Step> route) {
    return count(Map.of(queue, List.of(route)));
  }

  /** If no live worker can go on with the job, how many jobs have lost its step. */
  public Optional<Count> of(String queue, String id) {
    Parameters job = new Parameters().with("queue", queue).with("id", id);
    for (Row row : ledger.run(OF_JOB, job)) {
      List<List<Step>> routes = liveRoutes().getOrDefault(queue, List.of());
      return lost(StoredStops.read(row), routes)
          .flatMap(
              lost ->
                  count(Map.of(queue, routes)).stream()
                      .filter(count -> count.lost().equals(lost))
                      .findFirst());
    }
    return Optional.empty();
  }

  /** For each queue, the waiting steps of each of its live workers, the newest first. */
  Map<String, List<List<Step>>> liveRoutes() {
    Map<String, List<List<Step>>> routes = new TreeMap<>();
    for (Row row : ledger.run(LIVE_ROUTES, new Parameters())) {
      routes
          .computeIfAbsent(row.text("queue"), any -> new ArrayList<>())
          .add(StoredStops.steps(row.text("steps")));
    }
    return routes;
  }

  private List<Count> count(Map<String, List<List<Step>>> routes) {
    List<String> changed = changedQueues(routes);
    if (changed.isEmpty()) {
      return List.of();
    }
    List<String> keys =
        routes.values().stream()
            .flatMap(List::stream)
            .flatMap(List::stream)
            .map(Step::writtenKey)
            .distinct()
            .toList();
    Parameters wanted =
        new Parameters().texts("queues", changed, queue -> queue).texts("keys", keys, key -> key);
    Map<String, Count> counts = new TreeMap<>();
    for (Row row : ledger.query(COUNT, wanted)) {
      String queue = row.text("queue");
      lost(StoredStops.read(row), routes.getOrDefault(queue, List.of()))
          .ifPresent(
              lost ->
                  counts.merge(
                      queue + " " + lost.where(),
                      new Count(queue, lost, row.number("jobs")),
                      (some, more) -> new Count(queue, lost, some.jobs() + more.jobs())));
    }
    return List.copyOf(counts.values());
  }

  /** Only these have jobs at a step that is no longer just as it was, and need be read at all. */
  private List<String> changedQueues(Map<String, List<List<Step>>> routes) {
    Parameters queues =
        new Parameters().texts("queues", List.copyOf(routes.keySet()), queue -> queue);
    return ledger.run(USED, queues).stream()
        .filter(
            row ->
                routes.getOrDefault(row.text("queue"), List.of()).stream()
                    .noneMatch(
                        route -> route.contains(new Step(row.text("step"), row.text("address")))))
        .map(row -> row.text("queue"))
        .distinct()
        .toList();
  }

  /** In the words of the first route, if none of them has the step. */
  private static Optional<Lost> lost(Stop stop, List<List<Step>> routes) {
    List<StepTable.Choice> choices =
        routes.stream().map(route -> StepTable.choose(stop, route)).toList();
    return choices.stream().allMatch(Lost.class::isInstance)
        ? choices.stream().findFirst().map(Lost.class::cast)
        : Optional.empty();
  }
}
