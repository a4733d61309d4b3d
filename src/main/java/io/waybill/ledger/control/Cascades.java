package io.waybill.ledger.control;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;

/**
 * Carries a cancel, a replay or an erasure down to the descendants of its jobs. The statement that
 * changes a parent records a cascade, so what a killed command leaves is there for a worker to
 * find. The cascades of one family run in the order begun.
 */
public final class Cascades {
  private static final Sql OF_JOBS = Sql.of(Cascades.class, "cascades-of");
  private static final Sql ATTEND = Sql.of(Cascades.class, "attend-cascade");
  private static final Sql STEP_ABANDONED = Sql.of(Cascades.class, "step-abandoned");
  private static final int JOBS_AT_ONCE = 1000;

  private final Ledger ledger;

  public Cascades(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Takes one step of a cascade that no command attends to. False if there is none. */
  public boolean stepAbandoned() {
    return !ledger.runThroughConflicts(STEP_ABANDONED, new Parameters()).isEmpty();
  }

  /** Completes those in the jobs' families. {@code erased} hears how many jobs each step erased. */
  public void complete(long[] seqs, LongConsumer erased) {
    for (int from = 0; from < seqs.length; from += JOBS_AT_ONCE) {
      long[] some = Arrays.copyOfRange(seqs, from, Math.min(from + JOBS_AT_ONCE, seqs.length));
      attend(named("", List.of(), false).with("seqs", some), erased);
    }
  }

  void complete(String queue, List<String> ids) {
    attend(named(queue, ids, false), erased -> {});
  }

  /**
   * Call it before a change to the jobs, which an unfinished cascade from an ancestor would undo.
   */
  void completeAbove(String queue, List<String> ids) {
    attend(named(queue, ids, true), erased -> {});
  }

  private static Parameters named(String queue, List<String> ids, boolean onlyChildren) {
    return new Parameters()
        .with("queue", queue)
        .texts("ids", ids, id -> id)
        .with("seqs", new long[0])
        .with("onlyChildren", onlyChildren);
  }

  private void attend(Parameters jobs, LongConsumer erased) {
    for (Row found : ledger.run(OF_JOBS, jobs)) {
      Parameters cascade = new Parameters().with("cascade", found.number("cascade"));
      for (Row step = step(cascade); step.has("erased"); step = step(cascade)) {
        erased.accept(step.number("erased"));
      }
    }
  }

  private Row step(Parameters cascade) {
    return ledger.runThroughConflicts(ATTEND, cascade).get(0);
  }
}
