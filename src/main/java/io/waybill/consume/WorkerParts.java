package io.waybill.consume;

import io.waybill.job.payload.Format;
import io.waybill.job.worker.Observer;
import io.waybill.ledger.claim.Receipts;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.workers.LiveClaims;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * What the consumers of one worker share.
 *
 * @param id the worker's number in the ledger
 * @param maxWait how long a delivery may wait for a slot
 * @param wakeRelay to be told when the ledger has a job that is, or will be, due
 * @param madeRoom to be told the queue of a job whose end makes room for another's turn
 * @param wakeWaits to be told when the wait of a parked job or of a group may be over
 * @param formats gives a queue's format, and refuses one that is unknown
 */
public record WorkerParts(
    long id,
    Ledger ledger,
    LiveClaims claims,
    Receipts receipts,
    Observer observer,
    Duration maxWait,
    Runnable wakeRelay,
    Consumer<String> madeRoom,
    Runnable wakeWaits,
    Function<String, Format> formats) {}
