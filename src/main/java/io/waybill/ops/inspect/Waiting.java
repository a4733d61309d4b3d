package io.waybill.ops.inspect;

import io.waybill.ledger.reports.QueueStats;
import org.jspecify.annotations.Nullable;

/**
 * One look at jobs that someone is waiting for.
 *
 * @param obstacle why nothing will start for now, such as a pause; null if workers are at it
 */
public record Waiting(QueueStats.Tally tally, @Nullable String obstacle) {}
