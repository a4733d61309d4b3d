package io.waybill.ledger.control;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Sql;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What an operator changes. Each statement is guarded, so it is safe to repeat and to race. */
public final class Interventions {
  private static final Sql REPLAY = Sql.of(Interventions.class, "replay");
  private static final Sql CANCEL = Sql.of(Interventions.class, "cancel");
  private static final Sql PAUSE = Sql.of(Interventions.class, "pause");
  private static final Sql RESUME = Sql.of(Interventions.class, "resume");
  private static final Sql WAKE_RELAYS = Sql.of(Interventions.class, "wake-relays");

  private final Ledger ledger;
  private final Cascades cascades;

  public Interventions(Ledger ledger) {
    this.ledger = ledger;
    this.cascades = new Cascades(ledger);
  }

  /**
   * Makes dead and cancelled jobs pending, and gives the numbers of those it changed, by id. A
   * caller with a transaction completes their {@link Cascades} after its commit.
   */
  public Map<String, Long> replay(String queue, List<String> ids, boolean fresh, String actor) {
    return change(REPLAY, queue, ids, by(actor).with("fresh", fresh));
  }

  /** Cancels jobs that are not done, and gives the numbers of those it changed, by id. */
  public Map<String, Long> cancel(String queue, List<String> ids, String actor) {
    Map<String, Long> cancelled =
        new HashMap<>(change(CANCEL, queue, ids, by(actor).with("onlyDead", false)));
    // A job that died or was replayed during the statement was in neither table for it.
    List<String> missed = ids.stream().filter(id -> !cancelled.containsKey(id)).toList();
    if (!missed.isEmpty()) {
      cancelled.putAll(change(CANCEL, queue, missed, by(actor).with("onlyDead", false)));
    }
    return cancelled;
  }

  /** The same, sparing any that are no longer dead. */
  public Map<String, Long> cancelDead(String queue, List<String> ids, String actor) {
    return change(CANCEL, queue, ids, by(actor).with("onlyDead", true));
  }

  /** False if the queue was paused already. */
  public boolean pause(String queue, String reason) {
    return !ledger
        .query(PAUSE, new Parameters().with("queue", queue).with("reason", reason))
        .isEmpty();
  }

  /** False if the queue was not paused, or not {@code since} that time if one is given. */
  public boolean resume(String queue, @Nullable Instant since) {
    return !ledger
        .query(
            RESUME,
            new Parameters().with("queue", queue).with("since", Objects.toString(since, "")))
        .isEmpty();
  }

  /** Has every worker's relay look for due jobs now. */
  public void wakeRelays() {
    ledger.query(WAKE_RELAYS, new Parameters());
  }

  private static Parameters by(String actor) {
    return new Parameters().with("actor", actor);
  }

  private Map<String, Long> change(Sql sql, String queue, List<String> ids, Parameters how) {
    cascades.completeAbove(queue, ids);
    Map<String, Long> changed =
        ledger
            .runThroughConflicts(sql, how.with("queue", queue).texts("ids", ids, id -> id))
            .stream()
            .collect(Collectors.toMap(row -> row.text("id"), row -> row.number("seq")));
    if (!ledger.inTransaction()) {
      cascades.complete(queue, ids);
    }
    return changed;
  }
}
