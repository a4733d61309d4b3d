package io.waybill.chaos;

import io.waybill.support.Child;
import io.waybill.support.Patience;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Plays faults one after another while a heavy load goes on, and watches the worker that outlives
 * them all. It lasts until both the faults and the jobs have reached their numbers.
 */
final class Soak implements AutoCloseable {
  private final long jobs;
  private final int faults;
  private final Random seeds;
  private final Rig rig;
  private final Child survivor;
  private final WaveAudit audit;
  private final HeavyLoad load;
  private final Ticks ticks;
  private final Instant start;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Future<Long> rateReached;
  private final Future<List<Outcome>> waves;
  private final List<Episode> episodes = new ArrayList<>();
  private final List<Footprint> footprints = new ArrayList<>();
  private final List<String> breaches = new ArrayList<>();
  private Duration worstRecovery = Duration.ZERO;

  Soak(long jobs, int faults, int rate, long seed) throws IOException {
    this.jobs = jobs;
    this.faults = faults;
    seeds = new Random(seed);
    rig = new Rig(Pace.HEAVY, List.of());
    survivor = rig.fleet.workers().get(0);
    start = Instant.now();
    ticks = new Ticks(rig);
    audit = new WaveAudit(rig);
    load = new HeavyLoad(rig, rate, seeds.nextLong(), audit);
    rateReached = threads.submit(load::run);
    waves = threads.submit(audit::run);
    System.err.println("chaos: logs: " + rig.folder);
  }

  /** Prints the report, and says whether every promise held. */
  boolean run(Iterator<Scenario> schedule) throws Exception {
    try {
      for (int played = 0; played < faults; played++) {
        awaitJobs(jobs * played / faults);
        play(schedule.next());
      }
      awaitJobs(jobs);
    } catch (AssertionError brokenOff) {
      breaches.add(brokenOff.getMessage());
      System.err.println("chaos: FAILED, and no more faults are played: " + brokenOff.getMessage());
    }
    return finish();
  }

  /** Spreads the faults over the load. */
  private void awaitJobs(long count) throws Exception {
    load.hurryTo(count);
    while (load.accepted() < count && !rateReached.isDone() && !waves.isDone()) {
      Thread.sleep(200);
    }
    // Either has ended only if it has failed.
    for (Future<?> thread : List.of(rateReached, waves)) {
      if (thread.isDone()) {
        thread.get();
      }
    }
  }

  private void play(Scenario scenario) throws IOException, InterruptedException {
    Instant began = Instant.now();
    var episode = new Episode(scenario, rig, episodes.size() + 1, seeds.nextLong());
    episodes.add(episode);
    if (!episode.play()) {
      throw new AssertionError(
          scenario + " could not be played out: " + episode.outcome().failures());
    }
    awaitRecovery(episode.healedAt());
    if (!survivor.alive()) {
      throw new AssertionError("the oldest worker has died");
    }
    Path histogram = rig.folder.resolve("heap-" + episodes.size() + ".txt");
    footprints.add(Footprint.of(survivor, rig, histogram));
    Outcome soFar = episode.outcome();
    System.err.printf(
        "chaos: %d/%d %s %s after %d s; at %d s, %d jobs accepted and %d audited; %s%n",
        episodes.size(),
        faults,
        scenario,
        soFar.passed() ? "held" : "FAILED " + soFar.failures(),
        Duration.between(began, Instant.now()).toSeconds(),
        Duration.between(start, Instant.now()).toSeconds(),
        load.accepted(),
        audit.judged(),
        footprints.get(footprints.size() - 1));
  }

  /** Before the next fault, which might shake a stuck job loose. */
  private void awaitRecovery(Instant healed) {
    Patience.until(
        "the jobs that were accepted before the repair",
        () ->
            rig.query(
                    "SELECT FROM waybill.live l WHERE (SELECT created_at FROM waybill.job WHERE seq = l.seq) < ? LIMIT 1",
                    row -> true,
                    Timestamp.from(healed))
                .isEmpty());
    Duration recovery = Duration.between(healed, Instant.now());
    worstRecovery = Collections.max(List.of(worstRecovery, recovery));
    ticks.awaitOneAfter(healed);
  }

  private boolean finish() throws InterruptedException, ExecutionException {
    load.stop();
    long rate = rateReached.get();
    System.err.println(
        "chaos: the load has ended; auditing the rest, and looking at every job again");
    audit.stop();
    var outcomes = new ArrayList<>(waves.get());
    episodes.stream().map(Episode::outcome).forEach(outcomes::add);
    outcomes.add(ticks.outcome());
    breaches.addAll(rig.wire.wrongSettlements(start));
    rig.service.calls(call -> call.job().startsWith(Wave.PREFIX)).stream()
        .limit(3)
        .forEach(call -> breaches.add("a job called long after its audit: " + call));
    rig.fleet
        .crashes()
        .forEach(exit -> breaches.add("a worker died by itself, with code " + exit.code()));

    System.out.printf(
        "%s%n%n%d faults in %d minutes, %s%n",
        Report.of(outcomes),
        episodes.size(),
        Duration.between(start, Instant.now()).toMinutes(),
        rig.servers.versions());
    System.out.printf(
        "The heavy load: %d jobs a second, outages included, and a worst recovery of %d s%n",
        rate, worstRecovery.toSeconds());
    System.out.println("Its mix: " + audit.mix());
    if (!footprints.isEmpty()) {
      Growth growth = Growth.of(footprints);
      System.out.println("The oldest worker: " + growth);
      if (footprints.size() < Growth.FEWEST_SAMPLES) {
        System.out.println("Its growth is judged only after " + Growth.FEWEST_SAMPLES + " faults");
      } else if (!growth.isLevel()) {
        breaches.add("the oldest worker grew; see heap-*.txt in " + rig.folder);
      }
    }
    breaches.forEach(breach -> System.out.println("FAILED: " + breach));
    return breaches.isEmpty() && outcomes.stream().allMatch(Outcome::passed);
  }

  @Override
  public void close() {
    threads.shutdownNow();
    rig.close();
  }
}
