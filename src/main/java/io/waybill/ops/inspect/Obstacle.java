package io.waybill.ops.inspect;

import com.fasterxml.jackson.annotation.JsonValue;
import io.waybill.job.BudgetKey;
import io.waybill.job.Wait;
import io.waybill.ledger.batches.BatchReports.Batch;
import io.waybill.ledger.batches.BatchReports.Place;
import io.waybill.ledger.batches.BatchReports.Trouble;
import io.waybill.ledger.calls.CallReports.PausedModel;
import io.waybill.ledger.calls.Target;
import io.waybill.ledger.reports.JobWait;
import io.waybill.ledger.waits.LostSteps;
import io.waybill.ops.access.OtherQueues;
import io.waybill.ops.access.Reach;
import io.waybill.runtime.text.Texts;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One reason why jobs are not running.
 *
 * @param queues those that it holds up
 * @param reason in words that anyone who may see the jobs may read
 * @param detail an operator's, a worker's or a server's own words
 * @param advice what to do about it, with any command between backticks
 * @param until when it ends, or is next looked at, by itself
 * @param resumable the NAME of a model, or a service's origin, whose pause an operator can end
 */
public record Obstacle(
    By by,
    List<String> queues,
    String reason,
    @Nullable String detail,
    @Nullable String advice,
    @Nullable Instant since,
    @Nullable Instant until,
    @Nullable String resumable) {

  private static final Map<String, String> PAUSES =
      Map.of(
          "rate limit", "rate limited",
          "quota", "out of quota",
          "key", "key refused",
          "refused", "every call refused",
          "down", "unreachable",
          "budget", "budget spent",
          "unset", "not set up");

  /** Only a change of the settings, or a new day, ends these. */
  private static final Set<String> BY_SETTINGS = Set.of("budget", "unset");

  private static final String FOR_A_BATCH = "it waits for a batch";
  private static final String SEE_BUDGET = "see `waybill budget`";

  /** What is in the way. The first six are a whole queue's, and the others one job's. */
  public enum By {
    PAUSE,
    WORKER,
    BROKER,
    /** The broker blocks publishers. */
    ALARM,
    CONSUMER,
    MODEL,
    SIGNAL,
    CHILDREN,
    TIME,
    SUSPECTS,
    BUDGET,
    PRICE,
    ORDER,
    CAP,
    TURN,
    DISPATCH,
    SLOT,
    BATCH,
    /** A provider takes no batch, or one of its batches cannot be read. */
    PROVIDER,
    /** A deploy has taken away the step from which jobs would go on. */
    STEP;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  static Obstacle of(By by, String queue, String reason) {
    return of(by, List.of(queue), reason);
  }

  static Obstacle of(By by, List<String> queues, String reason) {
    return new Obstacle(by, queues, reason, null, null, null, null, null);
  }

  /** {@code seen} are the queues in the reader's reach. */
  static Obstacle of(PausedModel model, Predicate<String> seen) {
    String reason = model.label() + " is paused (" + PAUSES.get(model.kind()) + ")";
    return of(By.MODEL, model.queues().stream().filter(seen).toList(), reason)
        .explained(model.reasonFor(seen).orElse(null), null)
        .lasting(model.since(), model.until())
        .resumableAs(BY_SETTINGS.contains(model.kind()) ? null : model.name());
  }

  /** {@code seen} are the queues in the reader's reach. */
  static Obstacle of(String queue, JobWait wait, Instant now, Predicate<String> seen) {
    String name = wait.name();
    Obstacle what =
        switch (wait.kind()) {
          case SIGNAL -> of(By.SIGNAL, queue, "it waits for the signal " + name);
          case CHILDREN ->
              of(
                  By.CHILDREN,
                  queue,
                  "it waits for its children" + (seen.test(name) ? " in " + name : ""));
          case BATCH -> of(By.BATCH, queue, FOR_A_BATCH);
          case TIME -> of(By.TIME, queue, "it sleeps");
          case PAUSE, MODEL_BUDGET -> of(By.MODEL, queue, "it waits for " + label(name));
          case RATE_LIMIT ->
              of(By.MODEL, queue, label(name) + " has asked it to wait (rate limited)");
          case REFUSAL -> of(By.MODEL, queue, label(name) + " has refused its call");
          case BUDGET -> of(By.BUDGET, queue, new BudgetKey(name).seenIn(seen).spent());
          case PRICE -> of(By.PRICE, queue, new BudgetKey(name).seenIn(seen).unpriced());
        };
    return switch (wait.kind()) {
      case BUDGET ->
          what.explained(null, SEE_BUDGET).lasting(wait.since(), new BudgetKey(name).renewal(now));
      case PRICE -> what.explained(null, SEE_BUDGET).lasting(wait.since(), null);
      // Their deadline is the end of the job's patience, and not its next try.
      case PAUSE, RATE_LIMIT -> what.lasting(wait.since(), null);
      default -> what.lasting(wait.since(), wait.deadline());
    };
  }

  /** What a parked job does, in words that follow "the job". */
  public static String doing(Wait wait, Predicate<String> seen) {
    JobWait any = new JobWait(wait.kind(), wait.name(), Instant.EPOCH, null);
    return of("", any, Instant.EPOCH, seen).reason().replaceFirst("^it ", "");
  }

  /** {@code batch} is null until the provider has one with the request. */
  static Obstacle of(String queue, Place place, @Nullable Batch batch, Instant since) {
    String label = place.target().label();
    Obstacle what =
        batch == null
            ? of(By.BATCH, queue, "it waits for the next batch of " + label)
            : of(By.BATCH, queue, "it waits for the batch " + batch.id() + " of " + label)
                .explained(batch.progress(), null);
    return what.lasting(since, place.deadline());
  }

  /** {@code seen} are the queues in the reader's reach. */
  static Obstacle of(Trouble trouble, Predicate<String> seen) {
    String label = trouble.target().label();
    String words = trouble.wordsFor(seen).orElse(null);
    if (trouble.ofBatch()) {
      String which = trouble.id() == null ? "a batch" : "the batch " + trouble.id();
      return of(By.PROVIDER, trouble.queue(), which + " of " + label + " is held up")
          .explained(words, "a worker of queue " + trouble.queue() + " keeps trying");
    }
    return of(By.PROVIDER, trouble.queue(), label + " takes no batch from queue " + trouble.queue())
        .explained(words, "what has no reply by its deadline is asked at the full price");
  }

  static Obstacle ofBudgets(String queue, long jobs) {
    return of(
            By.BUDGET,
            queue,
            "%s of queue %s %s for a budget"
                .formatted(Texts.count(jobs, "job"), queue, jobs == 1 ? "waits" : "wait"))
        .explained(null, SEE_BUDGET);
  }

  /** The count is a detail, since it takes in other tenants' jobs. */
  static Obstacle of(LostSteps.Count lost, String reason) {
    return of(By.STEP, lost.queue(), reason).explained(lost.describe(), LostSteps.Count.ADVICE);
  }

  private static String label(String targetKey) {
    return Target.ofKey(targetKey).label();
  }

  Obstacle explained(@Nullable String detail, @Nullable String advice) {
    return new Obstacle(by, queues, reason, detail, advice, since, until, resumable);
  }

  Obstacle lasting(@Nullable Instant since, @Nullable Instant until) {
    return new Obstacle(by, queues, reason, detail, advice, since, until, resumable);
  }

  Obstacle holdingUp(List<String> all) {
    return new Obstacle(by, all, reason, detail, advice, since, until, resumable);
  }

  Obstacle seenIn(Reach reach) {
    return explained(OtherQueues.hide(reach, detail), advice);
  }

  private Obstacle resumableAs(@Nullable String name) {
    return new Obstacle(by, queues, reason, detail, advice, since, until, name);
  }

  /** A tenant is told no model's name, no command, and no words that could name another. */
  static List<Obstacle> shownTo(Reach reach, List<Obstacle> all) {
    return reach.tenant() == null ? all : all.stream().map(Obstacle::plain).distinct().toList();
  }

  private Obstacle plain() {
    String words =
        switch (by) {
          case MODEL -> "a model or a service is paused";
          case BATCH -> FOR_A_BATCH;
          case PROVIDER -> "its batch is held up";
          default -> reason;
        };
    return of(by, queues, words).lasting(since, until);
  }

  /** All of its words in one line, with {@code when} after the reason. */
  public String line(String when) {
    return reason
        + when
        + (detail == null ? "" : ": " + detail)
        + (advice == null ? "" : "; " + advice);
  }
}
