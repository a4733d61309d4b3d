package io.waybill.call;

import io.waybill.call.CallDecision.Fault;
import io.waybill.ledger.calls.Evidence;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The one rule for a call that has failed, for models and services alike. It asks whether other
 * calls get through. docs/reference/refusals.md has it in words.
 */
final class RefusalRule {
  /** So often the same call is refused alike before that says anything. */
  private static final int REPEATS = 3;

  /** Fewer replies than this do not show which lanes are calling. */
  private static final int FEWEST_ANSWERS = 8;

  /**
   * For so long new jobs still call a paused target, since bad jobs may only have come together.
   */
  private static final Duration OPEN = Duration.ofSeconds(3);

  /** A limit on all calls that asks for no more is sat out in the step. */
  private static final Duration SHORT_LIMIT = Duration.ofSeconds(2);

  /** A 429 that asks for this much may be about one large request, and holds back only that. */
  private static final Duration LONG_LIMIT = Duration.ofMinutes(2);

  private static final Duration FIRST_DELAY = Duration.ofMillis(500);
  private static final Duration LONGEST_DELAY = Duration.ofMinutes(10);

  /** What is known of a probe that was sent after the failure. */
  enum Probe {
    /** The target is a service, where any request may do something. */
    IMPOSSIBLE,
    NOT_ASKED,
    PASSED,
    FAILED
  }

  /**
   * A failed call.
   *
   * @param asked for how long the target asks to be left alone
   * @param overdue whether its job has waited for the whole of {@code waybill.patience}
   */
  record Failure(Fault fault, Optional<Duration> asked, Probe probe, boolean overdue) {}

  /** What becomes of the job. */
  enum Fate {
    /** The failure is its own, and its route may catch it. */
    OWN,
    /** That depends on a probe, after which the rule is asked again. */
    ASK_PROBE,
    /** It sends the call again once the limit lets it. */
    RESEND,
    /** It waits for the verdict's delay. */
    WAIT_ALONE,
    WAIT_FOR_TARGET,
    OUT_OF_PATIENCE
  }

  /** What follows for other calls. */
  enum Effect {
    /** The same refusal of this call is from now on its own at once. */
    BLAME,
    /** A probe goes out, and pauses the model if it fails. */
    PROBE,
    PAUSE,
    /** The call's lane is known to be limited, and its jobs wait for the verdict's hold. */
    HOLD_LANE,
    /** The learned rate is lowered, for as long as limited lanes make most of the calls. */
    SLOW_LIMITED,
    SLOW_ALL,
    /** The 429s that lowered it were one job's own. */
    FORGET_RATE
  }

  /** With {@link Fate#RESEND}, all calls sit out the hold in their steps. */
  record Verdict(Fate fate, Duration delay, Duration hold, Set<Effect> effects) {}

  private RefusalRule() {}

  static Verdict decide(Failure failure, Evidence evidence) {
    Fault fault = failure.fault();
    Evidence.History call = evidence.call();
    boolean repeats = call.alike() >= REPEATS;
    boolean allFail = evidence.failures() >= Evidence.IN_A_ROW;
    boolean looksDown = allFail || (repeats && !call.answeredSince() && fault != Fault.DOUBTFUL);
    Set<Effect> effects = EnumSet.noneOf(Effect.class);

    if (fault == Fault.DOUBTFUL && !evidence.paused() && !call.outlivedOutage()) {
      if (failure.probe() == Probe.NOT_ASKED) {
        return verdict(Fate.ASK_PROBE, effects);
      } else if (failure.probe() == Probe.PASSED
          || (failure.probe() == Probe.IMPOSSIBLE && !allFail)) {
        return verdict(Fate.OWN, effects);
      }
    }
    if ((fault == Fault.REFUSED || fault == Fault.DOUBTFUL)
        && !evidence.maybeDown()
        && (call.blamed() || (repeats && call.throughSince()))) {
      return verdict(Fate.OWN, EnumSet.of(Effect.BLAME));
    }

    Duration asked = failure.asked().orElse(Duration.ZERO);
    boolean holdsLane = fault == Fault.RATE && !repeats && asked.compareTo(LONG_LIMIT) < 0;
    if (failure.probe() == Probe.IMPOSSIBLE && (looksDown || evidence.paused())) {
      effects.add(Effect.PAUSE);
    } else if (failure.probe() == Probe.NOT_ASKED
        && !evidence.paused()
        && (looksDown || !holdsLane)) {
      effects.add(Effect.PROBE);
    }
    if (failure.overdue()) {
      return verdict(Fate.OUT_OF_PATIENCE, effects);
    }

    boolean paused = evidence.paused() || effects.contains(Effect.PAUSE);
    Duration hold = Duration.ZERO;
    if (holdsLane) {
      hold = failure.asked().orElseGet(() -> unnamedHold(evidence.lanes()));
      effects.add(Effect.HOLD_LANE);
      Optional<Effect> slowing = slowing(evidence);
      slowing.ifPresent(effects::add);
      if (slowing.isPresent()
          && hold.compareTo(SHORT_LIMIT) <= 0
          && call.refusals() < REPEATS
          && !paused) {
        return new Verdict(Fate.RESEND, Duration.ZERO, hold, effects);
      }
    } else if (fault == Fault.RATE && call.alike() == REPEATS) {
      effects.add(Effect.FORGET_RATE);
    }
    if (paused) {
      return new Verdict(
          asked.isZero() ? Fate.WAIT_FOR_TARGET : Fate.WAIT_ALONE, asked, hold, effects);
    }
    return new Verdict(
        Fate.WAIT_ALONE, Collections.max(List.of(asked, hold, backOff(call))), hold, effects);
  }

  /** For how long a pause that begins now lets jobs call that it has not refused. */
  static Duration staysOpen(boolean probeFailed, Duration quiet) {
    return probeFailed ? Collections.max(List.of(OPEN.minus(quiet), Duration.ZERO)) : OPEN;
  }

  /** Whether the lanes that have met 429s made most of the calls that lately got through. */
  static boolean limitedLanesPrevail(int answeredCalls, long answeredToLimited) {
    return 4 * answeredToLimited >= 3L * answeredCalls;
  }

  /**
   * A limit is everyone's if nobody else is calling, or if lane after lane meets it. Lanes that are
   * always refused do that too, but their calls never get through in the end.
   */
  private static Optional<Effect> slowing(Evidence evidence) {
    Evidence.Lanes lanes = evidence.lanes();
    if (lanes.answeredCalls() < (lanes.otherLaneKnown() ? FEWEST_ANSWERS : 1)) {
      // Too few replies to tell. With several lanes, the first jobs may all be of limited ones. If
      // those sat out their 429s, they would keep every slot, and no other lane could get through.
      return Optional.empty();
    } else if (limitedLanesPrevail(lanes.answeredCalls(), lanes.answeredToLimited())) {
      return Optional.of(Effect.SLOW_LIMITED);
    }
    boolean spreads =
        lanes.recoveredSinceSlowed()
            ? lanes.otherLaneKnown()
            : evidence.failures() >= Evidence.IN_A_ROW && !lanes.everSlowed();
    return spreads && !lanes.laneKnown() ? Optional.of(Effect.SLOW_ALL) : Optional.empty();
  }

  /** As long again as the limit has lasted, from a second to a minute. */
  private static Duration unnamedHold(Evidence.Lanes lanes) {
    return Duration.ofMillis(Math.min(Math.max(lanes.laneLimitedMillis(), 1000), 60_000));
  }

  private static Duration backOff(Evidence.History call) {
    Duration doubled = FIRST_DELAY.multipliedBy(1L << Math.max(call.refusals() - 1, 0));
    return Collections.min(List.of(doubled, LONGEST_DELAY));
  }

  private static Verdict verdict(Fate fate, Set<Effect> effects) {
    return new Verdict(fate, Duration.ZERO, Duration.ZERO, effects);
  }
}
