package io.waybill.ops;

import io.waybill.ledger.Census;
import org.jspecify.annotations.Nullable;

/**
 * One look at jobs that someone is waiting for.
 *
 * @param obstacle why nothing will start for now, such as a pause; null if workers are at it
 */
public record Waiting(Census.Tally tally, @Nullable String obstacle) {}
