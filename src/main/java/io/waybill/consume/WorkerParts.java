package io.waybill.consume;

import io.waybill.job.Observer;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.LiveClaims;
import io.waybill.ledger.jobs.Receipts;
import java.time.Duration;

/**
 * What the consumers of one worker share.
 *
 * @param id the worker's number in the ledger
 * @param maxWait how long a delivery may wait for a slot
 * @param wakeRelay to be told when the ledger has a job that is, or will be, due
 */
public record WorkerParts(
    long id,
    Ledger ledger,
    LiveClaims claims,
    Receipts receipts,
    Observer observer,
    Duration maxWait,
    Runnable wakeRelay) {}
