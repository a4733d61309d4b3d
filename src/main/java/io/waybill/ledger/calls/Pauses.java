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

/** Pauses and resumes targets, and wakes the jobs that wait for that. */
public final class Pauses {
  private static final Sql PAUSE = Sql.of(Pauses.class, "pause-target");
  private static final Sql LIMIT = Sql.of(Pauses.class, "limit-target");
  private static final Sql LEARN = Sql.of(Pauses.class, "learn-rate");
  private static final Sql UNSET = Sql.of(Pauses.class, "unset-target");
  private static final Sql TO_TRY = Sql.of(Pauses.class, "pauses-to-try");
  private static final Sql TRY_NOW = Sql.of(Pauses.class, "try-now");
  private static final Sql RESUME = Sql.of(Pauses.class, "resume-targets");
  private static final Sql QUEUES = Sql.of(Pauses.class, "model-queues");
  private static final Sql WAKE = Sql.of(Pauses.class, "wake-waiting");

  /** Why calls do not get through. */
  public enum Kind {
    QUOTA,
    KEY,
    REFUSED,
    DOWN
  }

  /**
   * A refusal that is about the server or the account.
   *
   * @param path where probes go; empty if waiting jobs try in their place
   * @param asked the time to stay away that the reply named, or zero
   */
  public record Pause(
      Kind kind, String reason, String path, Duration asked, Duration probeInterval) {}

  /** {@code remaining} is the reason for a pause that only other settings can end. */
  public record Resumed(boolean changed, @Nullable String remaining) {}

  private final Ledger ledger;

  public Pauses(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Does nothing if a later call has got through. */
  public void pause(Target target, long worker, Call refused, Pause pause) {
    ask(
        PAUSE,
        target
            .parameters(worker)
            .with("number", refused.number())
            .word("pause", pause.kind())
            .with("reason", pause.reason())
            .with("path", pause.path())
            .with("waitMillis", pause.asked().toMillis())
            .with("probeGap", pause.probeInterval().toMillis() / 1000.0));
  }

  /** Pauses for a short 429, and lets the pace learn from it. */
  public void limit(
      Target target,
      long worker,
      Call refused,
      String reason,
      Optional<Duration> asked,
      Pace pace) {
    Parameters limit =
        target
            .parameters(worker)
            .with("number", refused.number())
            .with("reason", reason)
            .with("waitMillis", asked.map(Duration::toMillis).orElse(-1L));
    for (Row counts : ask(LIMIT, limit)) {
      learn(target, pace.after(counts.as(Pace.Refusal.class)), counts.flag("first"));
    }
  }

  /** For 429s that turned out to be one job's own, and would hold the others to a false limit. */
  public void forgetRate(Target target) {
    learn(target, Pace.UNKNOWN, /* first= */ true);
  }

  /** Lets {@code status} say which setting is missing. */
  public void unset(Target target, String queue, String reason) {
    ask(UNSET, target.parameters(0).with("queue", queue).with("reason", reason));
  }

  /** The paused targets under these names that may be tried now. */
  public List<Target> toTry(List<String> names) {
    return Row.allAs(
        Target.class, ledger.run(TO_TRY, new Parameters().texts("names", names, name -> name)));
  }

  /**
   * Brings forward the next try of each pause under {@code name} that is older than {@code age}.
   */
  public void tryNow(String name, Duration age) {
    ledger.run(TRY_NOW, new Parameters().with("name", name).with("ageMillis", age.toMillis()));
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

  /** Makes some of the jobs due that need wait no longer, and counts them. */
  public long wakeWaiting() {
    return ledger.run(WAKE, new Parameters()).get(0).number("jobs");
  }

  private void learn(Target target, Pace pace, boolean first) {
    ask(
        LEARN,
        target
            .parameters(0)
            .with("counted", pace.countedRate())
            .with("restart", pace.restartRate())
            .with("first", first));
  }

  private List<Row> ask(Sql sql, Parameters parameters) {
    return ledger.untilHeld(() -> ledger.run(sql, parameters), Ledger.FOR_EVER);
  }
}
