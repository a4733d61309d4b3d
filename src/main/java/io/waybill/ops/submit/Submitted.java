package io.waybill.ops.submit;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.QueueStats;
import org.jspecify.annotations.Nullable;

/**
 * What a submit of many jobs did.
 *
 * @param stored jobs that are new
 * @param known jobs that were there already, with the same content
 * @param id the job's id, if the input was one job
 * @param set all of them, new and known, to wait for
 */
public record Submitted(
    String queue,
    long stored,
    long known,
    @Nullable String id,
    @JsonUnwrapped Dispatched dispatched,
    @JsonIgnore JobSet set) {

  /** The same submit, with its jobs' states as they are later. */
  public Submitted with(QueueStats.Tally tally) {
    String trouble = tally.notQueued() == 0 ? null : dispatched.trouble();
    return new Submitted(
        queue, stored, known, id, new Dispatched(dispatched.publishes(), tally, trouble), set);
  }
}
