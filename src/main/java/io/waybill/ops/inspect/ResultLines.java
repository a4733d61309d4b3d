package io.waybill.ops.inspect;

import com.fasterxml.jackson.annotation.JsonRawValue;
import io.waybill.job.JobState;
import io.waybill.ledger.reports.Listings.Page;
import io.waybill.ledger.reports.Listings.Result;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Some results, as values to write one to a line.
 *
 * @param pruned how many jobs were left out, since their results are gone
 * @param next the cursor for those that follow; null after the last
 */
public record ResultLines(Stream<Object> lines, long pruned, @Nullable Long next) {
  /** The result goes out as the text that was committed, so no number or escape is respelled. */
  record Line(String id, @JsonRawValue @Nullable String result) {}

  /** OpenAI's Batch format has a line for each job that failed too. */
  public static List<JobState> states(boolean batch) {
    return batch
        ? List.of(JobState.DONE, JobState.DEAD, JobState.CANCELLED)
        : List.of(JobState.DONE);
  }

  public static ResultLines of(Page<Result> page, boolean batch) {
    return new ResultLines(
        page.items().stream()
            .filter(job -> !job.pruned())
            .map(job -> batch ? BatchOutput.line(job) : new Line(job.id(), job.result())),
        page.items().stream().filter(Result::pruned).count(),
        page.next());
  }
}
