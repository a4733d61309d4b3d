package io.waybill.call;

import io.waybill.call.wire.Connections;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.models.Pauses;

/** What all of a worker's outside calls share. */
record CallParts(Ledger ledger, long worker, Pauses pauses, Connections connections) {}
