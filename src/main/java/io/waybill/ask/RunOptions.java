package io.waybill.ask;

import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * How a run goes about it. None of this changes an answer.
 *
 * @param retry whether rows that failed before are asked again
 * @param budget the most that this run may spend
 * @param actor the name for the jobs' timelines
 */
public record RunOptions(
    boolean retry, @Nullable BigDecimal budget, int concurrency, String actor) {}
