package io.waybill.ledger.removal;

import io.waybill.ledger.control.Cascades;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.queues.Queues;
import io.waybill.runtime.Progress;
import java.util.List;

/**
 * Erases jobs and their descendants, a bounded batch to a statement. Each method counts the jobs
 * that it erased, and completes an earlier call that was cut short.
 */
public final class Eraser {
  private static final Sql ERASE = Sql.of(Eraser.class, "erase");
  private static final Sql MEMBERS = Sql.of(Eraser.class, "next-members");
  private static final Sql OF_TENANT = Sql.of(Eraser.class, "next-of-tenant");

  /** So many of the largest payloads and results are still deleted within a statement's time. */
  private static final int BATCH = 200;

  private final Ledger ledger;
  private final String actor;
  private final Progress progress;
  private long erased;

  /** For one erasure. */
  public Eraser(Ledger ledger, String actor, Progress progress) {
    this.ledger = ledger;
    this.actor = actor;
    this.progress = progress;
  }

  public long jobs(List<Long> seqs) {
    for (int from = 0; from < seqs.size(); from += BATCH) {
      eraseFamilies(seqs.subList(from, Math.min(from + BATCH, seqs.size())));
    }
    return erased;
  }

  public long group(long group) {
    eraseRest(MEMBERS, fromTheStart().with("group", group));
    return erased;
  }

  public long tenant(String tenant) {
    List<Parameters> queues =
        new Queues(ledger)
            .all().stream()
                .map(queue -> fromTheStart().with("tenant", tenant).with("queue", queue.name()))
                .toList();
    // A job that runs meanwhile may submit another to a queue that has had its turn.
    long before;
    do {
      before = erased;
      queues.forEach(queue -> eraseRest(OF_TENANT, queue));
    } while (erased > before);
    return erased;
  }

  private static Parameters fromTheStart() {
    return new Parameters().with("after", 0L).with("most", BATCH);
  }

  private void eraseRest(Sql next, Parameters cursor) {
    for (List<Row> page = ledger.run(next, cursor);
        !page.isEmpty();
        page = ledger.run(next, cursor)) {
      eraseFamilies(seqs(page.stream().filter(row -> row.flag("wanted")).toList()));
      cursor.with("after", page.get(page.size() - 1).number("seq"));
    }
  }

  private void eraseFamilies(List<Long> seqs) {
    if (seqs.isEmpty()) {
      return;
    }
    long[] numbers = seqs.stream().mapToLong(seq -> seq).toArray();
    Parameters batch = new Parameters().with("seqs", numbers).with("actor", actor);
    count(ledger.runThroughConflicts(ERASE, batch).get(0).number("jobs"));
    new Cascades(ledger).complete(numbers, this::count);
  }

  private void count(long jobs) {
    erased += jobs;
    progress.reached("erased", erased);
  }

  private static List<Long> seqs(List<Row> jobs) {
    return jobs.stream().map(row -> row.number("seq")).toList();
  }
}
