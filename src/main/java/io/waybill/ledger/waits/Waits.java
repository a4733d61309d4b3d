package io.waybill.ledger.waits;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Sql;
import java.util.Locale;

/** What ends the waits of parked jobs and of groups. */
public final class Waits {
  private static final Sql SETTLE = Sql.of(Waits.class, "settle");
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
    /** The job has as many as it may. */
    FULL
  }

  /** Of so many notes that a wait may be over, so many made a job due. */
  public record Settled(long taken, long due) {}

  private final Ledger ledger;

  public Waits(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Looks at up to a thousand. */
  public Settled settle() {
    return ledger.run(SETTLE, new Parameters()).get(0).as(Settled.class);
  }

  public Signalled signal(String queue, String id, String name, String json, String actor) {
    Parameters signal =
        new Parameters()
            .with("queue", queue)
            .with("id", id)
            .with("name", name)
            .with("value", json)
            .with("actor", actor);
    return Signalled.valueOf(
        ledger.run(SIGNAL, signal).get(0).text("answer").toUpperCase(Locale.ROOT));
  }
}
