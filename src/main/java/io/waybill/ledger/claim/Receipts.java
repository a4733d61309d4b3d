package io.waybill.ledger.claim;

import io.waybill.job.delivery.Receipt;
import io.waybill.ledger.db.GroupCommit;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Sql;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records acks and nacks after they are sent. A crash can lose the record, never the job. */
public final class Receipts {
  private static final Logger LOG = LoggerFactory.getLogger(Receipts.class);
  private static final Sql INSERT = Sql.of(Receipts.class, "receipts");
  private static final int PLENTY = 500;
  private static final Duration PAUSE = Duration.ofMillis(25);

  private static final Duration FLUSH = Duration.ofSeconds(2);

  private record Entry(Receipt receipt, long finishedAt) {}

  private final Ledger ledger;
  private final GroupCommit<Entry, Entry> group;

  public Receipts(Ledger ledger) {
    this.ledger = ledger;
    this.group = new GroupCommit<>(ledger, this::insert);
  }

  /** {@code finishedAt} is that of the result which the receipt acks, or else 0. */
  public void add(Receipt receipt, long finishedAt) {
    Entry entry = new Entry(receipt, finishedAt);
    var unused =
        group
            .add(entry)
            .exceptionally(
                failure -> {
                  LOG.debug("A receipt was not recorded: {}", Texts.rootMessage(failure));
                  return entry;
                });
  }

  /** Waits a moment for the receipts so far to reach the ledger. */
  public void flush() {
    long start = System.nanoTime();
    while (!group.isIdle() && System.nanoTime() - start < FLUSH.toNanos()) {
      LockSupport.parkNanos(PAUSE.toNanos() / 5);
    }
  }

  private List<Entry> insert(List<Entry> entries) {
    List<Receipt> all = entries.stream().map(Entry::receipt).toList();
    ledger.run(
        INSERT,
        new Parameters()
            .numbers("jobs", all, Receipt::job)
            .numbers("keys", entries, Entry::finishedAt)
            .words("directions", all, Receipt::direction)
            .numbers("dispatches", all, Receipt::dispatch)
            .texts("channels", all, Receipt::channel)
            .numbers("tags", all, Receipt::tag)
            .flags("redelivered", all, Receipt::redelivered)
            .words("required", all, Receipt::required)
            .flags("sent", all, Receipt::sent)
            .texts("reasons", all, Receipt::reason));
    // Unpaced, receipts would take more statements than claims do.
    if (all.size() < PLENTY) {
      LockSupport.parkNanos(PAUSE.toNanos());
    }
    return entries;
  }
}
