package io.waybill.ledger.reports;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads everything that the ledger holds of one job. */
public final class Histories {
  private static final Sql JOB = Sql.of(Histories.class, "job");
  private static final Sql SIZE = Sql.of(Histories.class, "job-size");
  private static final Sql CHECKPOINTS = Sql.of(Histories.class, "checkpoints");
  private static final Sql STEPS = Sql.of(Histories.class, "steps");
  private static final Sql STEP = Sql.of(Histories.class, "step-content");
  private static final Sql RELATIONS = Sql.of(Histories.class, "relations");
  private static final Sql HISTORY = Sql.of(Histories.class, "history");

  /** One job. Its headers and result are JSON text; pruning leaves them and the payload null. */
  @SuppressWarnings("ArrayRecordComponent") // Payloads are large, never changed and never compared.
  public record Job(
      Listings.JobSummary summary,
      int failures,
      int interruptions,
      int dispatches,
      @Nullable Instant expiresAt,
      @Nullable String headers,
      byte @Nullable [] payload,
      @Nullable String result) {}

  /**
   * One thing that happened. What does not apply to its kind is null.
   *
   * @param at null if it is known only from a gap in the record
   * @param kind a receipt's direction, an event's kind, or one of {@code stored}, {@code adopted},
   *     {@code started}, {@code done}, {@code pruned} and {@code omitted}
   * @param tag a publish's confirm number, or a delivery tag
   * @param value the start of a signal's, as JSON text
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Fact(
      @Nullable Instant at,
      String kind,
      @Nullable Integer attempt,
      @Nullable Integer dispatch,
      @Nullable String channel,
      @Nullable Long tag,
      @Nullable Boolean redelivered,
      @Nullable String required,
      @Nullable String observed,
      @Nullable String actor,
      @Nullable String detail,
      @Nullable String value) {
    public Fact withWords(@Nullable String newActor, @Nullable String newDetail) {
      return new Fact(
          at,
          kind,
          attempt,
          dispatch,
          channel,
          tag,
          redelivered,
          required,
          observed,
          newActor,
          newDetail,
          value);
    }
  }

  /** A step's recorded output, which {@code attempt} got and later attempts have used so often. */
  public record Checkpoint(String step, String callId, int attempt, long bytes, int reuses) {}

  /**
   * One step.
   *
   * @param part the one that says most: a part of {@code Role}, {@code batched}, {@code request},
   *     or of its calls {@code running}, {@code answered} or {@code unanswered}
   * @param steps how many the job has in all
   * @param signalIsLate null unless an open wait's signal has come
   * @param output the start of one that is JSON
   */
  @SuppressWarnings("ArrayRecordComponent") // It is never changed and never compared.
  public record Step(
      String name,
      String callId,
      String kind,
      String part,
      Instant at,
      @Nullable Long millis,
      @Nullable BigDecimal cost,
      boolean costIsPartial,
      int reuses,
      boolean unasked,
      long steps,
      @Nullable Instant deadline,
      boolean awaited,
      @Nullable Boolean signalIsLate,
      @Nullable Boolean timeIsUp,
      @Nullable String queue,
      @Nullable Integer children,
      @Nullable String model,
      @Nullable String error,
      boolean hasRequest,
      @Nullable Long outputBytes,
      byte @Nullable [] output) {}

  /** A step's request or its output. {@code childrenQueue} is a map's. */
  @SuppressWarnings("ArrayRecordComponent") // Values are large, never changed and never compared.
  public record StepPart(
      String name,
      String callId,
      boolean isRequest,
      boolean isJson,
      long bytes,
      byte @Nullable [] value,
      @Nullable String childrenQueue) {}

  private final Ledger ledger;

  public Histories(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Its {@code content} is its payload and result. */
  public Optional<Job> job(String queue, String id, boolean content) {
    return ledger.run(JOB, key(queue, id).with("content", content)).stream()
        .findFirst()
        .map(row -> row.as(Job.class));
  }

  /** The bytes of the payload and the result; 0 for an unknown job. */
  public long size(String queue, String id) {
    return ledger.run(SIZE, key(queue, id)).stream().mapToLong(row -> row.number("bytes")).sum();
  }

  /** How the job came, and the latest 1,000 facts after that, oldest first. */
  public List<Fact> facts(String queue, String id) {
    return Row.allAs(Fact.class, ledger.run(HISTORY, key(queue, id)));
  }

  public List<Checkpoint> checkpoints(String queue, String id) {
    return Row.allAs(Checkpoint.class, ledger.run(CHECKPOINTS, key(queue, id)));
  }

  /** The latest {@code mostMarked} that are open, as many that are unasked, and some others. */
  public List<Step> steps(
      String queue, String id, int mostMarked, int mostOthers, int outputBytes) {
    Parameters job =
        key(queue, id)
            .with("mostMarked", mostMarked)
            .with("mostOthers", mostOthers)
            .with("outputBytes", outputBytes);
    return Row.allAs(Step.class, ledger.run(STEPS, job));
  }

  /**
   * Of the step with that call id, or the latest with that name. Without {@code content}, only
   * their sizes.
   */
  public List<StepPart> stepParts(String queue, String id, String step, boolean content) {
    return Row.allAs(
        StepPart.class,
        ledger.run(STEP, key(queue, id).with("step", step).with("content", content)));
  }

  /** For a job that exists. */
  public Relations relations(String queue, String id) {
    Row job = ledger.run(RELATIONS, key(queue, id)).get(0);
    Descendants descendants = new Descendants(ledger, job);
    return Relations.of(
        job, descendants.children(), descendants.cost(), descendants.costIsPartial());
  }

  private static Parameters key(String queue, String id) {
    return new Parameters().with("queue", queue).with("id", id);
  }
}
