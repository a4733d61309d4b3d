package io.waybill.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.util.ArrayList;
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

/** Faults once each, briefly. They mostly wait, so lanes with their own servers overlap. */
class ChaosIT {
  private static final long SEED = 1;

  /**
   * One or two of each kind. The rest would take the build past its time, and are left to {@code
   * bin/chaos}.
   */
  private static final List<List<Scenario>> LANES =
      List.of(
          List.of(
              Scenario.WORKER_KILL,
              Scenario.WORKER_FREEZE,
              Scenario.POISON_JOB,
              Scenario.PYTHON_KILL,
              Scenario.BATCH_EXPIRES),
          List.of(
              Scenario.DATABASE_CRASH,
              Scenario.COMMIT_REPLY_LOST,
              Scenario.CONNECTIONS_CUT,
              Scenario.BROKER_WIPE,
              Scenario.SEVERAL_AT_ONCE));

  @TestFactory
  @Timeout(value = 12, unit = TimeUnit.MINUTES)
  Stream<DynamicTest> nothingIsLostOrRepeated() throws Exception {
    var outcomes = new ArrayList<Outcome>();
    ExecutorService threads = Executors.newCachedThreadPool();
    try {
      for (Future<List<Outcome>> lane :
          threads.invokeAll(LANES.stream().map(ChaosIT::lane).toList())) {
        outcomes.addAll(lane.get());
      }
    } finally {
      threads.shutdown();
    }
    System.out.println(Report.of(outcomes));
    return LANES.stream()
        .flatMap(List::stream)
        .map(
            scenario ->
                dynamicTest(
                    scenario.toString(),
                    () ->
                        assertThat(outcomes)
                            .filteredOn(outcome -> outcome.name().equals(scenario.toString()))
                            .singleElement()
                            .matches(Outcome::passed, "passed")));
  }

  private static Callable<List<Outcome>> lane(List<Scenario> scenarios) {
    return () -> {
      try (var run = new Run(Pace.BRIEF, SEED)) {
        for (Scenario scenario : scenarios) {
          run.play(scenario);
        }
        return run.finish();
      }
    };
  }
}
