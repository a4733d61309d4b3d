package io.waybill.ledger.calls;

import io.waybill.job.Pace;
import io.waybill.ledger.calls.Calls.Call;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Pauses, slows down and resumes targets and their lanes. */
public final class Pauses {
  private static final Sql PAUSE = Sql.of(Pauses.class, "pause-target");
  private static final Sql LIMIT = Sql.of(Pauses.class, "limit-target");
  private static final Sql LEARN = Sql.of(Pauses.class, "learn-rate");
  private static final Sql UNSET = Sql.of(Pauses.class, "unset-target");
  private static final Sql HOLD = Sql.of(Pauses.class, "hold-lane");
  private static final Sql RESUME = Sql.of(Pauses.class, "resume-targets");
  private static final Sql QUEUES = Sql.of(Pauses.class, "model-queues");

  /** Why calls do not get through. */
  public enum Kind {
    QUOTA,
    KEY,
    REFUSED,
    DOWN
  }

  /** A call that failed, in the target's words. */
  public record Refused(Target target, long worker, Call call, String reason) {
    Parameters parameters() {
      return target.parameters(worker).with("number", call.number()).with("reason", reason);
    }
  }

  /**
   * How a pause begins.
   *
   * @param open for how long jobs that it has not refused may still call
   */
  public record Pause(Kind kind, Duration open, Duration firstTry) {}

  /**
   * A 429 that is about all calls.
   *
   * @param pause for how long they all wait in their steps
   * @param forAll whether the learned rate holds whichever lanes call
   */
  public record Limit(Optional<Duration> asked, Duration pause, boolean forAll) {}

  /** {@code remaining} is the reason for a pause that only other settings can end. */
  public record Resumed(boolean changed, @Nullable String remaining) {}

  private final Ledger ledger;

  public Pauses(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Does nothing if a later call has got through. */
  public void pause(Refused refused, Pause pause) {
    ledger.runUntilHeld(
        PAUSE,
        refused
            .parameters()
            .word("pause", pause.kind())
            .with("openMillis", pause.open().toMillis())
            .with("trialMillis", pause.firstTry().toMillis())
            .with("isProbe", refused.call().claim() == null));
  }

  /** Notes that the call's lane has met a 429, and has its jobs wait. */
  public void holdLane(Refused refused, Duration hold) {
    ledger.runUntilHeld(HOLD, refused.parameters().with("waitMillis", hold.toMillis()));
  }

  /** Lets the pace learn from a 429. */
  public void lowerRate(Refused refused, Limit limit, Pace pace) {
    Parameters parameters =
        refused
            .parameters()
            .with("waitMillis", limit.asked().map(Duration::toMillis).orElse(-1L))
            .with("pauseMillis", limit.pause().toMillis())
            .with("forAll", limit.forAll());
    for (Row counts : ledger.runUntilHeld(LIMIT, parameters)) {
      learn(refused.target(), pace.after(counts.as(Pace.Refusal.class)), counts.flag("first"));
    }
  }

  /** For 429s that turned out to be one job's own, and would hold the others to a false limit. */
  public void forgetRate(Target target) {
    learn(target, Pace.UNKNOWN, /* first= */ true);
  }

  /** Lets {@code status} say which setting is missing. */
  public void unset(Target target, String queue, String reason) {
    ledger.runUntilHeld(UNSET, target.parameters(0).with("queue", queue).with("reason", reason));
  }

  /** The queues whose jobs have called under {@code name}. */
  public List<String> queuesOf(String name) {
    return ledger.run(QUEUES, new Parameters().with("name", name)).stream()
        .map(row -> row.text("queue"))
        .toList();
  }

  public Resumed resume(String name) {
    return ledger.run(RESUME, new Parameters().with("name", name)).get(0).as(Resumed.class);
  }

  private void learn(Target target, Pace pace, boolean first) {
    ledger.runUntilHeld(
        LEARN,
        target
            .parameters(0)
            .with("counted", pace.countedRate())
            .with("restart", pace.restartRate())
            .with("first", first));
  }
}
