package io.waybill.call;

import static io.waybill.call.SimulatedQueue.PATIENCE;
import static io.waybill.call.SimulatedQueue.PROBE_INTERVAL;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.call.SimulatedQueue.Answer;
import io.waybill.call.SimulatedQueue.Job;
import io.waybill.call.SimulatedQueue.Server;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@link RefusalRule} promises, against generated servers. {@code -Dtest.seeds} runs more. */
class RefusalSimulationTest {
  private static final int SLOTS = 16;
  private static final double REFUSAL_SECONDS = 0.01;

  /** What a seed chooses for any story. */
  private static final class World {
    final long seed;
    final Random random;
    final boolean isModel;
    final int tenants;
    final double reply;

    World(long seed) {
      this.seed = seed;
      random = new Random(seed * 0x9E3779B97F4A7C15L);
      isModel = random.nextBoolean();
      tenants = oneOf(0, 3, 100_000);
      reply = oneOf(200, 800, 5000, 30_000) / 1000.0;
    }

    int oneOf(int... choices) {
      return choices[random.nextInt(choices.length)];
    }

    String lane(int job) {
      return tenants == 0 ? "" : "t" + job % tenants;
    }

    Answer ok(Job job) {
      return new Answer(200, job == null ? 0.2 : reply * (0.5 + random.nextDouble()), 0);
    }

    SimulatedQueue run(Server server, Consumer<SimulatedQueue> submits) {
      SimulatedQueue queue = new SimulatedQueue(seed, isModel, SLOTS, server);
      submits.accept(queue);
      return queue.run();
    }

    Consumer<SimulatedQueue> backlog(int jobs, IntPredicate bad) {
      return queue -> {
        for (int i = 0; i < jobs; i++) {
          queue.submit(0, lane(i), bad.test(i));
        }
      };
    }

    @Override
    public String toString() {
      return "%s, %d tenants, replies of %s s"
          .formatted(isModel ? "model" : "service", tenants, reply);
    }
  }

  static LongStream seeds() {
    // At 198 and 378, a target's very first replies all go to tenants that have limits of their
    // own.
    return LongStream.concat(
            LongStream.of(198, 378), LongStream.range(0, Long.getLong("test.seeds", 30)))
        .distinct();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void targetThatRefusesEveryoneKillsNobodyAndIsCalledOnceAnInterval(long seed) {
    World world = new World(seed);
    int status = world.oneOf(400, 401, 402, 403, 404, 429, 502, 503);
    int jobs = world.oneOf(1, 5, 500, 3000);
    double from = world.oneOf(0, 1) * world.reply * jobs / SLOTS / 2;
    double arrivalGap = world.oneOf(0, 0, 1);
    SimulatedQueue queue =
        world.run(
            (job, now) -> now >= from && now < from + 3600 ? refusal(status, 0) : world.ok(job),
            each -> {
              for (int i = 0; i < jobs; i++) {
                each.submit(i * arrivalGap, world.lane(i), false);
              }
            });

    String story = world + ", " + jobs + " jobs, HTTP " + status;
    assertThat(queue.jobs).as(story).allMatch(job -> job.done);
    assertThat(queue.callTimes.stream().filter(at -> at > from + 1800 && at < from + 3600).count())
        .as(story)
        .isLessThanOrEqualTo((long) (1800 / PROBE_INTERVAL) + 2);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void targetThatFlapsKillsNobody(long seed) {
    World world = new World(seed);
    int status = world.oneOf(401, 404, 429, 502, 503);
    double up = world.oneOf(5, 20, 120);
    double down = world.oneOf(1, 5, 20, 120);
    // The times at which it changes, and whether it is then up.
    TreeMap<Double, Boolean> changes = new TreeMap<>(Map.of(0.0, true));
    Server server =
        (job, now) -> {
          while (changes.lastKey() <= now) {
            boolean isUp = changes.lastEntry().getValue();
            changes.put(
                changes.lastKey() + (isUp ? up : down) * (0.5 + world.random.nextDouble()), !isUp);
          }
          return changes.floorEntry(now).getValue() ? world.ok(job) : refusal(status, 0);
        };
    SimulatedQueue queue = world.run(server, world.backlog(600, job -> false));

    assertThat(queue.jobs.stream().filter(job -> !job.done).count())
        .as("%s, HTTP %d, up for %s s and down for %s", world, status, up, down)
        .isZero();
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void badJobsInAnyOrderEndAndLeaveTheOthersTheirRate(long seed) {
    World world = new World(seed);
    int status = world.oneOf(401, 402, 403, 404, 502, 503);
    int bad = world.oneOf(1, 40, 300);
    int jobs = 1500 + bad;
    int start = world.oneOf(0, 700, 1500);
    boolean together = world.random.nextBoolean();
    IntPredicate isBad =
        job -> together ? job >= start && job < start + bad : job % (jobs / bad) == 0;
    Server server = (job, now) -> job != null && job.bad ? refusal(status, 0) : world.ok(job);

    SimulatedQueue mixed = world.run(server, world.backlog(jobs, isBad));
    SimulatedQueue alone = world.run(server, world.backlog(good(mixed).size(), job -> false));

    String story =
        "%s, HTTP %d, %d bad from %d, together %s".formatted(world, status, bad, start, together);
    assertThat(mixed.jobs).as(story).allMatch(job -> job.done != job.bad);
    assertThat(lastGood(alone) / lastGood(mixed)).as(story).isGreaterThan(0.8);
    if (status != 402 && status != 503 && (world.isModel || (together && start < 1500))) {
      assertThat(mixed.now).as(story + "; the end of the last").isLessThan(PATIENCE);
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void tenantsThatMeet429sLeaveTheOthersTheirRate(long seed) {
    World world = new World(seed);
    int badTenants = world.oneOf(1, 1, 2, 40);
    double retryAfter = world.oneOf(0, 1, 20, 3600);
    double goodFrom = world.oneOf(0, 1, 100);
    // A tenant that has long been alone with a rate of its own has taught that as everyone's.
    double perSecond =
        badTenants < 40 && goodFrom < 100 ? world.oneOf(0, 1) * 0.1 / world.reply : 0;
    Map<String, Double> nextAt = new HashMap<>();
    Server server =
        (job, now) -> {
          if (job == null || !job.bad) {
            return world.ok(job);
          } else if (perSecond == 0 || nextAt.getOrDefault(job.lane, 0.0) > now) {
            return refusal(429, retryAfter);
          }
          nextAt.put(job.lane, now + 1 / perSecond);
          return world.ok(job);
        };
    Consumer<SimulatedQueue> good =
        queue -> {
          for (int i = 0; i < 1500; i++) {
            queue.submit(goodFrom, world.lane(i), false);
          }
        };
    Consumer<SimulatedQueue> bad =
        queue -> {
          for (int i = 0; i < 40; i++) {
            queue.submit(0, "bad" + i % badTenants, true);
          }
        };

    SimulatedQueue alone = world.run(server, good);
    SimulatedQueue mixed = world.run(server, bad.andThen(good));

    String story =
        "%s, %d tenants that get %s a second, Retry-After %s, the others from %s"
            .formatted(world, badTenants, perSecond, retryAfter, goodFrom);
    assertThat(good(mixed)).as(story).allMatch(job -> job.done);
    assertThat((lastGood(alone) - goodFrom) / (lastGood(mixed) - goodFrom))
        .as(story)
        .isGreaterThan(0.8);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 10, 100_000})
  void limitOnAllCallsIsLearnedHoweverManyTenantsMeetIt(int tenants) {
    double rate = 50;
    double[] bucket = {rate, 0};
    Server server =
        (job, now) -> {
          bucket[0] = Math.min(rate, bucket[0] + rate * (now - bucket[1]));
          bucket[1] = now;
          if (bucket[0] < 1) {
            return refusal(429, 1);
          }
          bucket[0]--;
          return new Answer(200, 3, 0);
        };
    SimulatedQueue queue = new SimulatedQueue(1, /* isModel= */ true, 400, server);
    int jobs = 20_000;
    for (int i = 0; i < jobs; i++) {
      queue.submit(0, tenants == 0 ? "" : "t" + i % tenants, false);
    }
    queue.run();

    assertThat(jobs / rate / queue.now).isGreaterThan(0.94);
    assertThat(queue.limited / (double) jobs).isLessThan(0.01);
  }

  private static Answer refusal(int status, double retryAfter) {
    return new Answer(status, REFUSAL_SECONDS, retryAfter);
  }

  private static List<Job> good(SimulatedQueue queue) {
    return queue.jobs.stream().filter(job -> !job.bad).toList();
  }

  private static double lastGood(SimulatedQueue queue) {
    return good(queue).stream().mapToDouble(job -> job.endedAt).max().orElseThrow();
  }
}
