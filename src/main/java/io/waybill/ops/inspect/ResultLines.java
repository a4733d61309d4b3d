package io.waybill.ops.inspect;

import com.fasterxml.jackson.annotation.JsonRawValue;
import io.waybill.job.JobState;
import io.waybill.ledger.reports.Listings.Page;
import io.waybill.ledger.reports.Listings.Result;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongFunction;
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

  record LineOfAny(
      String id, JobState state, @JsonRawValue @Nullable String result, @Nullable String error) {}

  /** Which jobs get a line, and what it holds. */
  public enum Form {
    DONE,
    /** The dead and the cancelled too, each with its state and error. */
    ALL,
    /** OpenAI's Batch format, which has a line for each of those. */
    BATCH;

    public static Form of(boolean all, boolean batch) {
      return batch ? BATCH : all ? ALL : DONE;
    }

    List<JobState> states() {
      return this == DONE
          ? List.of(JobState.DONE)
          : List.of(JobState.DONE, JobState.DEAD, JobState.CANCELLED);
    }
  }

  /** Goes through every page, and counts the jobs that were pruned. */
  public static long forEach(LongFunction<ResultLines> pages, Consumer<Object> eachLine) {
    long pruned = 0;
    for (Long next = 0L; next != null; ) {
      ResultLines page = pages.apply(next);
      page.lines().forEach(eachLine);
      pruned += page.pruned();
      next = page.next();
    }
    return pruned;
  }

  public static ResultLines of(Page<Result> page, Form form) {
    return new ResultLines(
        page.items().stream()
            .filter(job -> !job.pruned())
            .map(
                job ->
                    switch (form) {
                      case DONE -> new Line(job.id(), job.result());
                      case ALL -> new LineOfAny(job.id(), job.state(), job.result(), job.error());
                      case BATCH -> BatchOutput.line(job);
                    }),
        page.items().stream().filter(Result::pruned).count(),
        page.next());
  }
}
