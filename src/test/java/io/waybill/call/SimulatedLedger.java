package io.waybill.call;

import io.waybill.job.Pace;
import io.waybill.ledger.calls.Evidence;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The counts that the ledger keeps for one target, in simulated seconds. It decides nothing. */
final class SimulatedLedger {
  private static final double NEVER = -1e9;

  /** One failed sending of a job's call. */
  static final class Failed {
    final int status;
    final double start;
    final double end;
    boolean blamed;

    Failed(int status, double start, double end) {
      this.status = status;
      this.start = start;
      this.end = end;
    }
  }

  static final class Lane {
    double until = NEVER;
    double limitedAt = NEVER;
    double since = NEVER;
    double throughAt = NEVER;
  }

  final Map<String, Lane> lanes = new HashMap<>();
  boolean paused;
  double pausedSince;
  double openUntil;
  double trialAt;
  int trials;
  int failures;
  double throughAt = NEVER;
  double answeredAt = NEVER;
  double allFailedAt = NEVER;
  double nextCallAt;

  private final Set<String> limitedInRow = new HashSet<>();
  private final Deque<String> answeredLanes = new ArrayDeque<>();
  private final Deque<Double> admitted = new ArrayDeque<>();
  private final Map<Integer, Double> recovered = new HashMap<>();
  private Pace learned = Pace.UNKNOWN;
  private boolean countedForAll = true;
  private double outageEndedAt = NEVER;
  private double recent;
  private double recentAt;
  private double learnedAt;
  private long callsSince;
  private String lastLimited = "";
  private double otherLimitedUntil = NEVER;

  void began(double now, boolean ramps, boolean willBeLimited) {
    Pace pace = pace(now);
    double ramp = ramps && pace.recent() + 1 > Pace.FIRST_CALLS - 1 ? pace.rampGap() : 0;
    nextCallAt = Math.max(nextCallAt, now - 0.03) + Math.max(ramp, pace.requestGap());
    recent = pace.recent() + 1;
    recentAt = now;
    callsSince++;
    if (!willBeLimited) {
      admitted.addFirst(now);
    }
  }

  /** {@code lane} is null for a probe. True if that ends a pause. */
  boolean gotThrough(String lane, List<Failed> earlier, double start, double now) {
    if (paused && allFailedAt > throughAt && start > openUntil) {
      outageEndedAt = now;
    }
    throughAt = Math.max(throughAt, start);
    answeredAt = now;
    failures = 0;
    limitedInRow.clear();
    if (lane != null) {
      answeredLanes.addFirst(lane);
      if (answeredLanes.size() > 16) {
        answeredLanes.removeLast();
      }
      if (lanes.containsKey(lane)) {
        lanes.get(lane).throughAt = Math.max(lanes.get(lane).throughAt, start);
      }
    }
    if (!earlier.isEmpty()) {
      recovered.put(earlier.get(earlier.size() - 1).status, now);
    }
    boolean ends = paused;
    recent = ends ? 0 : recent;
    paused = false;
    return ends;
  }

  void failed(String lane, List<Failed> earlier, boolean limited, double now) {
    Failed last = earlier.isEmpty() ? null : earlier.get(earlier.size() - 1);
    boolean first = last == null || last.start < forgivenAt(last.status);
    if (first && (!limited || limitedInRow.add(lane))) {
      allFailedAt = ++failures >= Evidence.IN_A_ROW ? now : allFailedAt;
    }
  }

  Evidence evidence(String lane, List<Failed> all, double now) {
    List<Failed> latest = all.subList(Math.max(0, all.size() - 20), all.size());
    int status = latest.get(latest.size() - 1).status;
    double recoveredAt = recovered.getOrDefault(status, NEVER);
    List<Failed> alike = new ArrayList<>(latest);
    alike.removeIf(each -> each.status != status || each.start <= forgivenAt(status));
    double first = alike.isEmpty() ? Double.MAX_VALUE : alike.get(0).end;
    Lane own = lanes.getOrDefault(lane, new Lane());
    double otherUntil =
        lastLimited.equals(lane) || !lanes.containsKey(lastLimited)
            ? otherLimitedUntil
            : lanes.get(lastLimited).until;
    return new Evidence(
        paused,
        failures,
        allFailedAt > throughAt,
        (long) (1000 * (now - answeredAt)),
        new Evidence.History(
            latest.size(),
            alike.size(),
            throughAt > first,
            alike.size() >= 3 && answeredAt > alike.get(alike.size() - 3).end,
            alike.stream().anyMatch(each -> each.blamed),
            latest.get(latest.size() - 1).start < outageEndedAt),
        new Evidence.Lanes(
            own.limitedAt > now - 3600,
            own.since > own.throughAt ? (long) (1000 * (now - own.since)) : 0,
            otherUntil > now - 60,
            answeredLanes.size(),
            answeredToLimited(lane),
            learned.limited(),
            recoveredAt > learnedAt));
  }

  void holdLane(String name, double seconds, double now) {
    if (!name.equals(lastLimited) && lanes.containsKey(lastLimited)) {
      otherLimitedUntil = lanes.get(lastLimited).until;
    }
    lastLimited = name;
    Lane lane = lanes.computeIfAbsent(name, first -> new Lane());
    lane.until = Math.max(lane.until, now + seconds);
    lane.limitedAt = now;
    lane.since = lane.since > lane.throughAt ? lane.since : now;
  }

  void lowerRate(double start, double asked, double pause, boolean forAll, double now) {
    nextCallAt = Math.max(nextCallAt, now + pause);
    countedForAll = forAll;
    if (start > learnedAt || !learned.limited()) {
      long inSecond = Math.min(admittedSince(start - 1.03), admittedSince(start - 1) + 1);
      learned =
          whole(now)
              .after(
                  new Pace.Refusal(
                      asked, inSecond, admittedSince(start - 10), admittedSince(start - 60)));
      learnedAt = now;
      callsSince = 0;
    }
  }

  void forgetRate() {
    learned = learned.uncounted();
  }

  private double forgivenAt(int status) {
    return Math.max(outageEndedAt, recovered.getOrDefault(status, NEVER));
  }

  private Pace pace(double now) {
    return countedForAll
            || RefusalRule.limitedLanesPrevail(answeredLanes.size(), answeredToLimited(null))
        ? whole(now)
        : whole(now).uncounted();
  }

  private Pace whole(double now) {
    return new Pace(
        recent * Math.exp((recentAt - now) / 10),
        throughAt > now - 60,
        0,
        0,
        learned.countedRate(),
        learned.restartRate(),
        now - learnedAt,
        callsSince,
        learned.limited());
  }

  private long answeredToLimited(String own) {
    return answeredLanes.stream()
        .filter(lane -> lane.equals(own) || lanes.containsKey(lane))
        .count();
  }

  private long admittedSince(double time) {
    return admitted.stream().takeWhile(start -> start > time).count();
  }
}
