package io.waybill.ledger.waits;

import io.waybill.job.JobState;
import io.waybill.job.Wait;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What ends the waits of jobs and of groups. */
public final class Waits {
  private static final Sql END = Sql.of(Waits.class, "end-waits");
  private static final Sql SIGNAL = Sql.of(Waits.class, "send-signal");

  /** What became of a signal. */
  public enum Signalled {
    SENT,
    /** The job has it already, with the same value. */
    KNOWN,
    DIFFERS,
    UNKNOWN,
    PRUNED,
    DONE,
    /** The wait that the sender named is no longer open. */
    MOVED,
    /** The job has as many as it may. */
    FULL
  }

  /**
   * What became of a signal, and how its job stood.
   *
   * @param state null for a job that is unknown
   * @param waitsFor the wait that it last parked for, unless it has passed that
   * @param awaited whether it had a wait open for this signal
   * @param tooLate whether the deadline of its wait for this signal came first
   */
  public record Answer(
      Signalled outcome,
      @Nullable JobState state,
      @Nullable Wait waitsFor,
      boolean awaited,
      boolean tooLate) {}

  /**
   * One look at what may be over.
   *
   * @param taken how many notes it took
   * @param due how many jobs it made due
   * @param nextMillis until a key that jobs wait for should next be looked at; null if none does
   */
  public record Look(long taken, long due, @Nullable Long nextMillis) {}

  private final Ledger ledger;

  public Waits(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Ends some of the waits that are over. It takes up to a thousand notes. */
  public Look end() {
    return ledger.run(END, new Parameters()).get(0).as(Look.class);
  }

  public Answer signal(
      String queue, String id, String name, String json, @Nullable String waitId, String actor) {
    Parameters signal =
        new Parameters()
            .with("queue", queue)
            .with("id", id)
            .with("name", name)
            .with("value", json)
            .with("waitId", Objects.toString(waitId, ""))
            .with("actor", actor);
    Row row = ledger.run(SIGNAL, signal).get(0);
    return new Answer(
        Signalled.valueOf(row.text("answer").toUpperCase(Locale.ROOT)),
        row.has("state") ? JobState.of(row.text("state")) : null,
        row.has("kind") ? new Wait(Wait.Kind.of(row.text("kind")), row.text("name"), null) : null,
        row.flag("awaited"),
        row.flag("too_late"));
  }
}
