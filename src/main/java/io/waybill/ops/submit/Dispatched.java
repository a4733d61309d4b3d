package io.waybill.ops.submit;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.waybill.ledger.reports.QueueStats;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * How far stored jobs got towards their queue.
 *
 * @param publishes this call's own publishes by outcome; a worker's relay may have made others
 * @param tally where the jobs stood afterwards
 * @param trouble why some are not queued; null if all that are due have been
 */
public record Dispatched(
    Map<String, Long> publishes, @JsonUnwrapped QueueStats.Tally tally, @Nullable String trouble) {}
