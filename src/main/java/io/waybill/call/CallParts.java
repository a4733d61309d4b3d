package io.waybill.call;

import io.waybill.call.wire.Connections;
import io.waybill.ledger.calls.Pauses;
import io.waybill.ledger.db.Ledger;

/** What all of a worker's outside calls share. */
record CallParts(Ledger ledger, long worker, Pauses pauses, Connections connections) {}
