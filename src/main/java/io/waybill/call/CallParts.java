package io.waybill.call;

import io.waybill.call.wire.Connections;
import io.waybill.ledger.calls.Pauses;
import io.waybill.ledger.db.Ledger;
import java.time.Duration;
import java.util.concurrent.ExecutorService;

/**
 * What all of a worker's outside calls share.
 *
 * @param threads for probes, and for judging a call whose attempt has timed out
 * @param patience how long a job may wait for one target
 */
record CallParts(
    Ledger ledger,
    long worker,
    Pauses pauses,
    Connections connections,
    ExecutorService threads,
    Duration patience) {}
