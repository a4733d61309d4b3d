package io.waybill.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;

/** Every fault once, briefly. Faults mostly wait, so lanes with their own servers overlap. */
class ChaosIT {
  private static final long SEED = 1;

  private static final List<Callable<List<Outcome>>> LANES =
      List.of(
          lane(
              Pace.BRIEF,
              Scenario.WORKER_KILL,
              Scenario.WORKER_FREEZE,
              Scenario.POISON_JOB,
              Scenario.BAD_STEPS,
              Scenario.SUBMITTER_KILL),
          lane(
              Pace.BRIEF,
              Scenario.DATABASE_CRASH,
              Scenario.COMMIT_REPLY_LOST,
              Scenario.COMMIT_CUT,
              Scenario.DATABASE_READ_ONLY,
              Scenario.DATABASE_SILENT,
              Scenario.LATE_COMMIT,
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
              Pace.BRIEF, Scenario.CONFIRMS_LOST, Scenario.BROKER_SILENT, Scenario.WORKER_RESTARTS),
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
