package io.waybill.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;

/** Faults once each, briefly. They mostly wait, so lanes with their own servers overlap. */
class ChaosIT {
  private static final long SEED = 1;

  /** Left to {@code bin/chaos}: each takes long, and has a focused test in the build. */
  private static final Set<Scenario> LEFT_OUT =
      EnumSet.of(
          Scenario.PARENT_FREEZE,
          Scenario.STOP_DURING_CALL,
          Scenario.SLOW_RESULT,
          Scenario.MESSAGE_TOO_LARGE,
          Scenario.QUEUE_FLOOD,
          Scenario.QUEUE_UNBOUND,
          Scenario.QUEUE_UNCONFIRMED,
          Scenario.CANCELLED_UNDER_RATE,
          Scenario.SUSPECT_POSTPONES,
          Scenario.FAILURE_AFTER_TTL,
          Scenario.LARGE_UPLOADS,
          Scenario.DENSE_PAYLOADS,
          Scenario.LARGE_BACKLOG,
          Scenario.LARGE_REPLIES,
          Scenario.HEAP_FULL,
          Scenario.THREAD_DEATH,
          Scenario.MISSING_COLUMN);

  private static final List<Callable<List<Outcome>>> LANES =
      List.of(
          lane(
              Pace.BRIEF,
              Scenario.WORKER_KILL,
              Scenario.WORKER_FREEZE,
              Scenario.POISON_JOB,
              Scenario.BAD_STEPS,
              Scenario.POLICY_TTL,
              Scenario.SUBMITTER_KILL,
              Scenario.OPPOSITE_SUBMITS),
          lane(
              Pace.BRIEF,
              Scenario.DATABASE_CRASH,
              Scenario.COMMIT_REPLY_LOST,
              Scenario.COMMIT_CUT,
              Scenario.DATABASE_READ_ONLY,
              Scenario.DATABASE_SILENT,
              Scenario.LATE_COMMIT,
              Scenario.PURGE_UNDER_BACKLOG,
              Scenario.START_WITHOUT_DATABASE,
              Scenario.START_WITHOUT_BROKER),
          lane(
              Pace.BRIEF,
              Scenario.BROKER_KILL,
              Scenario.CONNECTIONS_CUT,
              Scenario.QUEUE_PURGE,
              Scenario.QUEUE_DELETE,
              Scenario.BROKER_WIPE,
              Scenario.MEMORY_ALARM,
              Scenario.DISK_ALARM),
          lane(
              Pace.BRIEF,
              Scenario.CONFIRMS_LOST,
              Scenario.BROKER_SILENT,
              Scenario.WORKER_RESTARTS,
              Scenario.HEARTBEAT_REFUSED,
              Scenario.DATABASE_FAILOVER),
          lane(
              Pace.BRIEF.with("WAYBILL_MAX_WAIT", "2s"),
              Scenario.LONG_JOB,
              Scenario.LONG_PAUSE,
              Scenario.SEVERAL_AT_ONCE,
              Scenario.LEADER_KILL));

  @TestFactory
  @Timeout(value = 12, unit = TimeUnit.MINUTES)
  Stream<DynamicTest> nothingIsLostOrRepeated() throws Exception {
    var outcomes = new ArrayList<Outcome>();
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<List<Outcome>> lane : threads.invokeAll(LANES)) {
        outcomes.addAll(lane.get());
      }
    } finally {
      threads.shutdown();
    }
    System.out.println(Report.of(outcomes));
    return Arrays.stream(Scenario.values())
        .filter(scenario -> !LEFT_OUT.contains(scenario))
        .map(
            scenario ->
                dynamicTest(
                    scenario.toString(),
                    () ->
                        assertThat(outcomes)
                            .filteredOn(outcome -> outcome.scenario() == scenario)
                            .singleElement()
                            .matches(Outcome::passed, "passed")));
  }

  private static Callable<List<Outcome>> lane(Pace pace, Scenario... scenarios) {
    return () -> {
      try (var run = new Run(pace, SEED)) {
        for (Scenario scenario : scenarios) {
          run.play(scenario);
        }
        return run.finish();
      }
    };
  }
}
