package io.waybill.ops.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.Queues;
import io.waybill.ledger.models.CallReports;
import io.waybill.ledger.models.CallReports.HeldModel;
import io.waybill.ledger.models.CallReports.JobCall;
import io.waybill.ledger.models.CallReports.Usage;
import io.waybill.ledger.models.Calls;
import io.waybill.ledger.reports.FinishedJobs;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The part of {@link Operations} that is about model calls. */
public final class ModelOperations {
  private static final Duration ALWAYS = Duration.ofDays(36_500);

  private final Queues queues;
  private final CallReports reports;
  private final FinishedJobs finished;

  public ModelOperations(Ledger ledger) {
    queues = new Queues(ledger);
    reports = new CallReports(ledger);
    finished = new FinishedJobs(ledger);
  }

  public List<HeldModel> held() {
    return reports.held();
  }

  /** A null queue stands for all, and a null {@code since} for all time. */
  public Usage usage(@Nullable String queue, @Nullable Duration since) {
    return reports.usage(
        queue == null ? null : queues.named(queue).name(),
        Objects.requireNonNullElse(since, ALWAYS));
  }

  /** One Batch output line per finished job. Returns how many were left out as pruned. */
  public long batchOutput(String queue, Consumer<JsonNode> out) {
    return BatchOutput.write(finished, queues.named(queue).name(), out);
  }

  public List<JobCall> calls(String queue, String id) {
    return reports.of(queue, id);
  }

  /** Why the queue's jobs wait. A short rate limit comes and goes too often to be worth telling. */
  Optional<String> obstacle(String queue) {
    return held().stream()
        .filter(model -> model.queues().contains(queue) && !isShortRateLimit(model))
        .findFirst()
        .map(model -> "model " + model.name() + " is paused: " + model.reason());
  }

  private static boolean isShortRateLimit(HeldModel model) {
    return model.hold().equals("rate limit")
        && model.since().plus(Calls.LONG_RATE_LIMIT).isAfter(Objects.requireNonNull(model.until()));
  }
}
