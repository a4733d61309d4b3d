package io.waybill.call;

import io.waybill.call.CallDecision.Fault;
import io.waybill.call.RefusalRule.Effect;
import io.waybill.call.RefusalRule.Fate;
import io.waybill.call.RefusalRule.Probe;
import io.waybill.call.RefusalRule.Verdict;
import io.waybill.call.SimulatedLedger.Failed;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.TreeSet;

/**
 * One queue's jobs calling one target, in simulated seconds. Statuses are read by {@link
 * CallDecision}, failures judged by {@link RefusalRule} and calls paced by {@code Pace}, as in a
 * worker. Slots, turns, the gate of a pause and wakes are stood in for.
 */
final class SimulatedQueue {
  static final double PROBE_INTERVAL = 30;
  static final double PATIENCE = 7 * 24 * 3600;
  private static final double RUN = 0.002;
  private static final double WAKE = 0.05;

  /** {@code retryAfter} is 0 for none. */
  record Answer(int status, double seconds, double retryAfter) {}

  interface Server {
    /** {@code job} is null for a probe. */
    Answer answer(Job job, double now);
  }

  static final class Job {
    final int seq;
    final String lane;
    final boolean bad;
    final List<Failed> failures = new ArrayList<>();
    double waitingSince = -1;
    int waits;
    double endedAt = -1;
    boolean done;

    Job(int seq, String lane, boolean bad) {
      this.seq = seq;
      this.lane = lane;
      this.bad = bad;
    }
  }

  private record Event(double at, long order, Runnable action) {}

  final List<Job> jobs = new ArrayList<>();
  final List<Double> callTimes = new ArrayList<>();
  long limited;
  double now;

  private final PriorityQueue<Event> events =
      new PriorityQueue<>(Comparator.comparingDouble(Event::at).thenComparing(Event::order));
  private final SimulatedLedger ledger = new SimulatedLedger();
  private final Map<String, Deque<Job>> ready = new LinkedHashMap<>();
  private final Deque<Job> line = new ArrayDeque<>();
  private final TreeSet<Job> forTarget = new TreeSet<>(Comparator.comparing(job -> job.seq));
  private final Map<String, TreeSet<Job>> forLane = new HashMap<>();
  private final Map<String, Integer> unrefusedWaiting = new HashMap<>();
  private final Random random;
  private final Server server;
  private final boolean isModel;
  private long order;
  private int freeSlots;
  private int unfinished;
  private int woken;
  private double nextLookAt;
  private boolean probing;
  private boolean gateIsDue;

  SimulatedQueue(long seed, boolean isModel, int slots, Server server) {
    this.random = new Random(seed);
    this.isModel = isModel;
    this.freeSlots = slots;
    this.server = server;
  }

  void submit(double at, String lane, boolean bad) {
    Job job = new Job(jobs.size(), lane, bad);
    jobs.add(job);
    unfinished++;
    after(at, () -> dispatch(job));
  }

  /** Until every job has ended. It throws if one is left with nothing to wake it. */
  SimulatedQueue run() {
    while (unfinished > 0) {
      Event next = events.remove();
      now = next.at();
      next.action().run();
      if (now > 2 * PATIENCE) {
        throw new AssertionError(unfinished + " jobs have outlasted their patience");
      }
    }
    return this;
  }

  private void dispatch(Job job) {
    ready.computeIfAbsent(job.lane, lane -> new ArrayDeque<>()).add(job);
    fillSlots();
  }

  private void fillSlots() {
    while (freeSlots > 0 && !ready.isEmpty()) {
      String lane = ready.keySet().iterator().next();
      Deque<Job> own = ready.remove(lane);
      Job job = own.remove();
      if (!own.isEmpty()) {
        ready.put(lane, own);
      }
      freeSlots--;
      after(
          RUN * (1 + random.nextDouble()),
          () -> {
            line.add(job);
            gate();
          });
    }
  }

  private void gate() {
    while (!line.isEmpty()) {
      Job job = line.peek();
      SimulatedLedger.Lane lane = ledger.lanes.get(job.lane);
      boolean isTrial =
          ledger.paused && !isOverdue(job) && (!job.failures.isEmpty() || ledger.openUntil <= now);
      if (lane != null && lane.until > now && !isOverdue(job)) {
        waitForLane(line.remove());
      } else if (isTrial && !mayTry(job)) {
        waitForTarget(line.remove());
      } else if (ledger.nextCallAt > now) {
        if (!gateIsDue) {
          gateIsDue = true;
          after(
              ledger.nextCallAt - now + 0.005 * random.nextDouble(),
              () -> {
                gateIsDue = false;
                gate();
              });
        }
        return;
      } else {
        line.remove();
        if (isTrial) {
          ledger.trialAt = Math.max(ledger.trialAt, now) + trialGap();
          ledger.trials++;
        }
        if (isTrial && isModel && job.waitingSince >= 0 && ledger.trials % 2 == 1) {
          probe(() -> rejoin(job), () -> waitForTarget(job));
        } else {
          call(job);
        }
      }
    }
  }

  private boolean mayTry(Job job) {
    return job.waitingSince >= 0
        ? ledger.trialAt <= now
        : ledger.trialAt <= now - 0.5
            || (ledger.trialAt <= now + trialGap()
                && unrefusedWaiting.getOrDefault(job.lane, 0) == 0);
  }

  private double trialGap() {
    return Math.min(PROBE_INTERVAL, Math.max(1, now - ledger.pausedSince));
  }

  private void rejoin(Job job) {
    line.addFirst(job);
    gate();
  }

  private Answer send(Job job) {
    Answer answer = server.answer(job, now);
    callTimes.add(now);
    limited += answer.status() == 429 ? 1 : 0;
    ledger.began(now, isModel, answer.status() == 429);
    return answer;
  }

  private void call(Job job) {
    double start = now;
    Answer answer = send(job);
    after(
        answer.seconds(),
        () -> {
          if (answer.status() == 200) {
            gotThrough(job.lane, job.failures, start);
            end(job, true);
          } else {
            ledger.failed(job.lane, job.failures, answer.status() == 429, now);
            job.failures.add(new Failed(answer.status(), start, now));
            judge(job, answer, start);
          }
        });
  }

  private void judge(Job job, Answer answer, double start) {
    Fault fault = CallDecision.failed(answer.status(), "").fault();
    Verdict verdict =
        RefusalRule.decide(
            new RefusalRule.Failure(
                fault,
                Optional.of(Duration.ofMillis((long) (1000 * answer.retryAfter())))
                    .filter(asked -> !asked.isZero()),
                isModel ? Probe.NOT_ASKED : Probe.IMPOSSIBLE,
                isOverdue(job)),
            ledger.evidence(job.lane, job.failures, now));
    double hold = seconds(verdict.hold());
    boolean satOut = verdict.fate() == Fate.RESEND;
    for (Effect effect : verdict.effects()) {
      switch (effect) {
        case BLAME -> job.failures.get(job.failures.size() - 1).blamed = true;
        case PROBE -> probeSoon();
        case PAUSE -> pause(start, /* probeFailed= */ false);
        case HOLD_LANE -> ledger.holdLane(job.lane, satOut ? 0 : hold, now);
        case SLOW_LIMITED, SLOW_ALL ->
            ledger.lowerRate(
                start, answer.retryAfter(), satOut ? hold : 0, effect == Effect.SLOW_ALL, now);
        case FORGET_RATE -> ledger.forgetRate();
      }
    }
    switch (verdict.fate()) {
      case OWN, OUT_OF_PATIENCE -> end(job, false);
      case RESEND -> rejoin(job);
      case WAIT_FOR_TARGET -> waitForTarget(job);
      case WAIT_ALONE -> goBack(job, seconds(verdict.delay()), () -> {});
      case ASK_PROBE -> throw new AssertionError("no server here fails in doubt");
    }
  }

  private void probeSoon() {
    double since = now;
    if (!probing) {
      probing = true;
      after(
          0.1,
          () -> {
            if (ledger.throughAt > since) {
              probing = false;
            } else {
              probe(() -> probing = false, () -> probing = false);
            }
          });
    }
  }

  private void probe(Runnable passed, Runnable failed) {
    double start = now;
    Answer answer = send(null);
    after(
        answer.seconds(),
        () -> {
          if (answer.status() == 200) {
            gotThrough(null, List.of(), start);
            passed.run();
          } else {
            pause(start, /* probeFailed= */ true);
            failed.run();
          }
        });
  }

  private void gotThrough(String lane, List<Failed> earlier, double start) {
    if (ledger.gotThrough(lane, earlier, start, now)) {
      after(WAKE, this::lookAtPause);
    }
  }

  private void pause(double start, boolean probeFailed) {
    if (start > ledger.throughAt) {
      ledger.allFailedAt = probeFailed ? now : ledger.allFailedAt;
      if (!ledger.paused) {
        Duration quiet = Duration.ofMillis((long) (1000 * (now - ledger.answeredAt)));
        double open = seconds(RefusalRule.staysOpen(probeFailed, quiet));
        ledger.paused = true;
        ledger.pausedSince = now;
        ledger.openUntil = now + open;
        ledger.trialAt = now + Math.max(open, 1);
        ledger.trials = 0;
      }
    }
  }

  private void waitForTarget(Job job) {
    forTarget.add(job);
    unrefusedWaiting.merge(job.lane, job.failures.isEmpty() ? 1 : 0, Integer::sum);
    goBack(job, PATIENCE, () -> leaveTarget(job));
    if (forTarget.size() == 1 || !ledger.paused) {
      after(WAKE, this::lookAtPause);
    }
  }

  private void leaveTarget(Job job) {
    forTarget.remove(job);
    unrefusedWaiting.merge(job.lane, job.failures.isEmpty() ? -1 : 0, Integer::sum);
  }

  private void lookAtPause() {
    if (!ledger.paused) {
      List.copyOf(forTarget).forEach(job -> wake(job, () -> leaveTarget(job)));
    } else if (!forTarget.isEmpty() && now >= nextLookAt) {
      if (ledger.trialAt <= now) {
        Job next = nextToTry(forTarget);
        wake(next, () -> leaveTarget(next));
      }
      nextLookAt = ledger.trialAt > now ? ledger.trialAt : now + 1;
      after(nextLookAt - now + 0.001, this::lookAtPause);
    }
  }

  private Job nextToTry(NavigableSet<Job> waiting) {
    Job least = waiting.last();
    for (Job job : waiting.descendingSet()) {
      least = job.failures.size() < least.failures.size() ? job : least;
    }
    if (woken++ % 3 == 2 && least.failures.isEmpty()) {
      int first = waiting.first().seq;
      return waiting.ceiling(jobs.get(first + random.nextInt(waiting.last().seq - first + 1)));
    }
    return least;
  }

  private void waitForLane(Job job) {
    boolean first = !forLane.containsKey(job.lane);
    TreeSet<Job> waiting =
        forLane.computeIfAbsent(job.lane, lane -> new TreeSet<>(forTarget.comparator()));
    waiting.add(job);
    goBack(job, PATIENCE, () -> waiting.remove(job));
    if (first) {
      after(WAKE, () -> lookAtLane(job.lane, 0, now, 0));
    }
  }

  private void lookAtLane(String name, int wakes, double wokenAt, double mark) {
    SimulatedLedger.Lane lane = ledger.lanes.get(name);
    TreeSet<Job> waiting = forLane.get(name);
    if (waiting.isEmpty()) {
      forLane.remove(name);
    } else if (lane.until > now) {
      after(lane.until - now + 0.001, () -> lookAtLane(name, wakes / 4, wokenAt, mark));
    } else if (wakes > 0 && lane.throughAt == mark && now - wokenAt < 2) {
      after(0.2, () -> lookAtLane(name, wakes, wokenAt, mark));
    } else {
      int most = Math.min(Math.max(2 * wakes, 1), 1000);
      (most == 1 ? List.of(nextToTry(waiting)) : waiting.stream().limit(most).toList())
          .forEach(job -> wake(job, () -> waiting.remove(job)));
      double at = now;
      double seen = lane.throughAt;
      after(0.2, () -> lookAtLane(name, most, at, seen));
    }
  }

  /** The job waits for at most so long, and never past its patience. */
  private void goBack(Job job, double atMost, Runnable leave) {
    job.waitingSince = job.waitingSince < 0 ? now : job.waitingSince;
    int wait = ++job.waits;
    after(
        Math.min(atMost, job.waitingSince + PATIENCE - now + 0.001),
        () -> {
          if (job.waits == wait) {
            wake(job, leave);
          }
        });
    freeSlots++;
    fillSlots();
  }

  private void wake(Job job, Runnable leave) {
    job.waits++;
    leave.run();
    after(WAKE, () -> dispatch(job));
  }

  private void end(Job job, boolean done) {
    job.done = done;
    job.endedAt = now;
    unfinished--;
    freeSlots++;
    fillSlots();
  }

  private boolean isOverdue(Job job) {
    return job.waitingSince >= 0 && now - job.waitingSince >= PATIENCE;
  }

  private void after(double seconds, Runnable action) {
    events.add(new Event(now + Math.max(seconds, 0), order++, action));
  }

  private static double seconds(Duration time) {
    return time.toMillis() / 1000.0;
  }
}
