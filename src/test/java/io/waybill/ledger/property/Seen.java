package io.waybill.ledger.property;

import io.waybill.job.JobState;
import io.waybill.job.Wait;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger and the model must agree on after every step.
 *
 * @param spent against the model today, and against each budget
 * @param counts by state, for the queue, each tenant and each group
 * @param armed the groups whose notice is still to come
 */
record Seen(
    List<Job> jobs,
    Map<String, Integer> spent,
    Map<String, Map<JobState, Long>> counts,
    List<String> armed) {
  /** A batch's reply that finds fault with its request. */
  static final String REFUSAL = "refusal";

  record Job(
      String name,
      JobState state,
      Wait.@Nullable Kind waitsFor,
      int attempts,
      @Nullable String result,
      @Nullable String tenant,
      boolean pruned,
      List<String> checkpoints,
      List<String> signals,
      List<String> calls) {}

  /** Every text of a job's holds its name like this, so that what erasure missed can be found. */
  static String mark(String job) {
    return "<" + job + ">";
  }

  /** A result or a reply, as JSON. */
  static String output(String job, int attempt) {
    return "\"" + mark(job) + attempt + "\"";
  }

  static String request(String job, int attempt, String name) {
    return mark(job) + attempt + name;
  }

  static String replyTo(String request) {
    return "re " + request;
  }

  /** What an attempt is told of the wait for a model that its job comes from. */
  static String waited(long hours, int refusals) {
    return "having waited %d h and been refused %d times, ".formatted(hours, refusals);
  }
}
