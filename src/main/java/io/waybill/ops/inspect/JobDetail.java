package io.waybill.ops.inspect;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.waybill.ledger.calls.CallReports.JobCall;
import io.waybill.ledger.reports.Histories;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Relations;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One job in full.
 *
 * @param failures failed attempts since the submit or the last replay
 * @param payload as JSON text: itself if it is JSON, else a string; see {@code payloadEncoding}
 * @param payloadEncoding {@code json}, {@code text} or {@code base64}; null if it was pruned
 * @param result the JSON text that was committed
 * @param obstacles why it is not running
 */
public record JobDetail(
    String queue,
    @JsonUnwrapped Listings.JobSummary summary,
    int failures,
    int interruptions,
    @Nullable Instant expiresAt,
    @JsonRawValue @Nullable String headers,
    @JsonRawValue @Nullable String payload,
    @Nullable String payloadEncoding,
    @JsonRawValue @Nullable String result,
    List<Timeline.Entry> timeline,
    List<JobCall> calls,
    List<Histories.Checkpoint> checkpoints,
    @JsonUnwrapped Steps steps,
    List<OpenWait> waits,
    @JsonUnwrapped Relations relations,
    List<Obstacle> obstacles) {}
