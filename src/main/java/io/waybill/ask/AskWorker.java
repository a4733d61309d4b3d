package io.waybill.ask;

import io.waybill.app.Application;
import io.waybill.app.RouteErrors;
import io.waybill.app.Settings;
import io.waybill.app.Stop;
import io.waybill.job.JobState;
import io.waybill.job.Priority;
import io.waybill.job.submit.Input;
import io.waybill.job.submit.Membership;
import io.waybill.job.submit.NewJob;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.QueueStats.Tally;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Reach;
import io.waybill.runtime.Progress;
import io.waybill.runtime.ServerFailure;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** A worker for one question, which is given a plan's jobs and followed until they end. */
final class AskWorker implements AutoCloseable {
  private static final Duration TO_CONNECT = Duration.ofSeconds(3);

  private static final class BudgetReached extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final Question question;
  private final RunOptions options;
  private final Stop stop;
  private final Watcher watcher;
  private final Application worker;
  private final Operations operations;
  private final long startNanos;

  AskWorker(Settings settings, Question question, RunOptions options, Stop stop, Watcher watcher) {
    this.question = question;
    this.options = options;
    this.stop = stop;
    this.watcher = watcher;
    try {
      worker =
          Application.start(
              // A real worker may have the port.
              settings.with(Map.of("waybill.http.port", "off")),
              AskWorker.class.getClassLoader(),
              List.of(),
              List.of(new AskRoute(question, options.concurrency())));
    } catch (RuntimeException e) {
      throw RouteErrors.explain(e);
    }
    operations = Operations.of(worker.node());
    startNanos = System.nanoTime();
    stop.whenHurried(() -> worker.limitStop(Duration.ZERO));
  }

  /** False if the budget ended it. The queue must have no unfinished job. */
  boolean run(Sheet sheet, Plan plan) {
    String queue = question.queue();
    Membership membership = Membership.of(question.group(), null, null, Priority.NORMAL);
    // An empty submit makes the group known.
    operations.submit(
        queue, membership, Stream.<Input>empty().iterator(), options.actor(), Progress.NONE);
    JobSet jobs = new JobSet(operations.scope(queue, question.group()));
    long doneBefore = operations.poller().now(jobs).count(JobState.DONE);
    BigDecimal costBefore = cost().orElse(BigDecimal.ZERO);
    if (options.budget() != null) {
      operations.spending().capGroupFurther(queue, question.group(), options.budget());
    }
    replay(plan.replays);
    submit(sheet, plan, membership);
    try {
      operations.await(
          jobs,
          (tally, obstacle) -> {
            checkGoesOn();
            watcher.progress(
                own(tally, plan.calls(), doneBefore),
                obstacle != null ? obstacle : trouble().orElse(null),
                () -> cost().map(all -> all.subtract(costBefore)));
          });
      return true;
    } catch (BudgetReached e) {
      watcher.note("the budget of " + options.budget() + " is reached, so no more rows are asked");
      return false;
    }
  }

  private void replay(List<String> ids) {
    for (int from = 0; from < ids.size(); from += Plan.BATCH) {
      stop.check();
      List<String> batch = ids.subList(from, Math.min(from + Plan.BATCH, ids.size()));
      // Not fresh: a reply that came after its job was given up is a checkpoint.
      operations.control().replay(question.queue(), batch, /* fresh= */ false, options.actor());
    }
  }

  private void submit(Sheet sheet, Plan plan, Membership membership) {
    if (plan.unasked.isEmpty()) {
      return;
    }
    Map<UUID, Integer> wanted = new HashMap<>(plan.unasked);
    try (Stream<Sheet.Entry> entries = sheet.entries()) {
      Stream<Input> inputs =
          entries.mapMulti(
              (entry, next) -> {
                RowRequest request = entry.request();
                Integer earlier = request == null ? null : wanted.remove(request.key());
                if (request != null && earlier != null) {
                  NewJob job = new NewJob(Answers.id(request.key(), earlier), request.payload());
                  next.accept(new Input(job.tied(membership), "row " + entry.row().number()));
                }
              });
      operations.submit(
          question.queue(),
          membership,
          inputs.iterator(),
          options.actor(),
          (step, count) -> stop.check());
    }
  }

  /** The worker waits for a broker that is away, and its log is not shown. */
  private Optional<String> trouble() {
    return System.nanoTime() - startNanos < TO_CONNECT.toNanos()
        ? Optional.empty()
        : Optional.ofNullable(worker.node().troubles().get(question.queue()))
            .map(why -> "the queue cannot be read from the broker: " + why);
  }

  private void checkGoesOn() {
    if (stop.isAsked()) {
      watcher.note("stopping when the calls that are out have ended; Ctrl-C again gives them up");
      stop.check();
    }
    Optional<String> halted = worker.node().ledger().halt().cause();
    if (halted.isPresent()) {
      throw ServerFailure.refusal("the worker has halted: " + halted.get(), null);
    } else if (options.budget() != null
        && operations.spending().budgets(Reach.ALL.only(question.queue())).stream()
            .anyMatch(budget -> budget.waiting() > 0 && budget.usedUp())) {
      throw new BudgetReached();
    }
  }

  /** The group also holds the jobs of earlier runs, all of them finished. */
  private static Tally own(Tally group, long asked, long doneBefore) {
    Map<JobState, Long> jobs = new EnumMap<>(group.jobs());
    long done = group.count(JobState.DONE) - doneBefore;
    jobs.put(JobState.DONE, done);
    jobs.put(JobState.DEAD, asked - done - group.unfinished());
    jobs.remove(JobState.CANCELLED);
    return new Tally(jobs, 0);
  }

  private Optional<BigDecimal> cost() {
    return Optional.ofNullable(operations.group(question.queue(), question.group()).cost());
  }

  /** Waits for the calls that are out. */
  @Override
  public void close() {
    worker.close();
  }
}
