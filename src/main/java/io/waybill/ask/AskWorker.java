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
import io.waybill.ledger.batches.BatchReports;
import io.waybill.ledger.batches.BatchReports.Batch;
import io.waybill.ledger.batches.BatchReports.Trouble;
import io.waybill.ledger.reports.AskedJobs.Before;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.QueueStats.Tally;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Reach;
import io.waybill.runtime.Blocking;
import io.waybill.runtime.Progress;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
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

  private static final Duration BETWEEN_LOOKS = Duration.ofMillis(500);

  private static final class BudgetReached extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final Question question;
  private final RunOptions options;
  private final Stop stop;
  private final Watcher watcher;
  private final Application worker;
  private final Operations operations;
  private final BatchReports batches;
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
              List.of(new AskRoute(question, options)));
    } catch (RuntimeException e) {
      throw RouteErrors.explain(e);
    }
    operations = Operations.of(worker.node());
    batches = new BatchReports(worker.node().ledger());
    startNanos = System.nanoTime();
    stop.whenHurried(() -> worker.limitStop(Duration.ZERO));
  }

  static BadInput noBatchApi() {
    return new BadInput("the model takes no batch: " + BatchReports.NO_API + "; leave out --batch");
  }

  /**
   * False if the budget ended it. The queue's only unfinished jobs must be so many {@code batched}.
   */
  boolean run(Sheet sheet, Plan plan, Before before, int batched) {
    String queue = question.queue();
    Membership membership = Membership.of(question.group(), null, null, Priority.NORMAL);
    // An empty submit makes the group known.
    operations.submit(
        queue, membership, Stream.<Input>empty().iterator(), options.actor(), Progress.NONE);
    JobSet jobs = new JobSet(operations.scope(queue, question.group()));

    if (options.budget() != null) {
      operations.spending().capGroup(queue, question.group(), before.spent().add(options.budget()));
    }
    boolean hasBatches = options.batch() != null || !ownBatches().isEmpty();
    replay(plan.replays);
    submit(sheet, plan, membership);
    try {
      operations.await(
          jobs,
          (tally, obstacle) -> {
            checkGoesOn(tally);
            if (hasBatches) {
              followBatches(tally);
            }
            watcher.progress(
                own(tally, plan.calls() + batched, before.done()),
                obstacle != null ? obstacle : trouble().orElse(null),
                () -> cost().map(all -> all.subtract(before.cost())));
          });
      awaitClearing();
      return true;
    } catch (BudgetReached e) {
      awaitClearing();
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

  private void followBatches(Tally tally) {
    // Some servers list batches, and take no file for one. An old failure may have been mended.
    if (troubles()
        .anyMatch(trouble -> trouble.isNoApi() && trouble.nextTry().isAfter(Instant.now()))) {
      throw noBatchApi();
    }
    List<Batch> own = ownBatches();
    watcher.batches(own);
    if (!own.isEmpty() && tally.count(JobState.QUEUED) + tally.count(JobState.RUNNING) == 0) {
      Blocking.sleep(BETWEEN_LOOKS);
    }
  }

  /** No other worker would delete the provider's copies of the rows. */
  private void awaitClearing() {
    while (!stop.isAsked()
        && !ownBatches().isEmpty()
        && troubles().findAny().isEmpty()
        && worker.node().ledger().halt().cause().isEmpty()) {
      Blocking.sleep(Duration.ofMillis(100));
    }
  }

  private List<Batch> ownBatches() {
    return batches.all().stream().filter(batch -> batch.queue().equals(question.queue())).toList();
  }

  private Stream<Trouble> troubles() {
    return batches.troubles().stream().filter(trouble -> trouble.queue().equals(question.queue()));
  }

  private void checkGoesOn(Tally tally) {
    if (stop.isAsked()) {
      watcher.note("stopping when the calls that are out have ended; Ctrl-C again gives them up");
      stop.check();
    }
    // Batches may cost less than is held for them, and their replies must be taken first.
    long mustWait = options.batch() == null ? 1 : tally.unfinished();
    Optional<String> halted = worker.node().ledger().halt().cause();
    if (halted.isPresent()) {
      throw ServerFailure.refusal("the worker has halted: " + halted.get(), null);
    } else if (options.budget() != null
        && operations.spending().budgets(Reach.ALL.only(question.queue())).stream()
            .anyMatch(budget -> budget.waiting() >= mustWait && budget.usedUp())) {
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
    return Optional.ofNullable(
        operations.groups().named(Reach.ALL, question.queue(), question.group()).cost());
  }

  /** Waits for the calls that are out. */
  @Override
  public void close() {
    worker.close();
  }
}
