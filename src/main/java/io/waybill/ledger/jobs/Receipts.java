package io.waybill.ledger.jobs;

import io.waybill.job.Receipt;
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

  private final Ledger ledger;
  private final GroupCommit<Receipt, Receipt> group;

  public Receipts(Ledger ledger) {
    this.ledger = ledger;
    this.group = new GroupCommit<>(ledger, this::insert);
  }

  public void add(Receipt receipt) {
    var unused =
        group
            .add(receipt)
            .exceptionally(
                failure -> {
                  LOG.debug("A receipt was not recorded: {}", Texts.rootMessage(failure));
                  return receipt;
                });
  }

  /** Whether every receipt so far is in the ledger. */
  public boolean isIdle() {
    return group.isIdle();
  }

  private List<Receipt> insert(List<Receipt> all) {
    ledger.run(
        INSERT,
        new Parameters()
            .numbers("jobs", all, Receipt::job)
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
    return all;
  }
}
