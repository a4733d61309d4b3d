package io.waybill.ledger.property;

import io.waybill.job.JobState;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger and the model must agree on after every step.
 *
 * @param counts by state, for the queue, each tenant and each group
 * @param armed the groups whose notice is still to come
 */
record Seen(List<Job> jobs, Map<String, Map<JobState, Long>> counts, List<String> armed) {
  record Job(
      String name,
      JobState state,
      int attempts,
      @Nullable String result,
      @Nullable String tenant,
      boolean pruned,
      List<String> checkpoints,
      List<String> signals) {}

  /** Every text of a job's holds its name like this, so that what erasure missed can be found. */
  static String mark(String job) {
    return "<" + job + ">";
  }

  /** A result or a reply, as JSON. */
  static String output(String job, int attempt) {
    return "\"" + mark(job) + attempt + "\"";
  }
}
