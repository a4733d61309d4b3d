package io.waybill.ops;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.waybill.job.JobState;
import io.waybill.ops.submit.Dispatched;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a replay or a cancel did.
 *
 * @param unchanged the named jobs that it did not apply to, with their states
 * @param dispatched how far replayed jobs got; null for a cancel
 */
public record Changed(
    String queue,
    long changed,
    Map<String, JobState> unchanged,
    @JsonUnwrapped @Nullable Dispatched dispatched) {}
