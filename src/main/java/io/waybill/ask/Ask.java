package io.waybill.ask;

import io.waybill.app.Settings;
import io.waybill.app.Stop;
import io.waybill.ledger.batches.LeftBatches;
import io.waybill.ledger.batches.LeftBatches.Sent;
import io.waybill.ledger.calls.CallReports;
import io.waybill.ledger.calls.CallReports.Totals;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Schema;
import io.waybill.ledger.queues.QueueLock;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.reports.AskedJobs.Before;
import io.waybill.ledger.reports.Scope;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Reach;
import io.waybill.runtime.Blocking;
import io.waybill.runtime.text.BadInput;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Asks a question of a sheet's rows.
 *
 * <p>Each question has a queue for each key, and one run at a time has that queue. So whatever a
 * run finds unfinished there was left by one that is gone: it cancels all of that, with no wait for
 * a claim to lapse, and replays only what its own input needs. Only the jobs whose batches have
 * been sent are left as they are, since those may be billed already.
 */
public final class Ask implements AutoCloseable {
  private static final Duration BETWEEN_TRIES = Duration.ofMillis(200);

  private final Settings settings;
  private final Question question;
  private final Sheet sheet;
  private final RunOptions options;
  private final Ledger ledger;
  private final Operations operations;
  private final Answers answers;
  private final LeftBatches batches;

  public Ask(Settings settings, Question question, Sheet sheet, RunOptions options) {
    this.settings = settings;
    this.question = question;
    this.sheet = sheet;
    this.options = options;
    ledger = settings.ledger();
    operations =
        new Operations(
            ledger,
            () -> {
              throw new IllegalStateException("only the worker publishes");
            });
    answers = new Answers(ledger, question);
    batches = new LeftBatches(ledger, question.queue());
  }

  /** Stores no job and makes no call. */
  public Estimate estimate(Consumer<String> told) {
    new Schema(ledger).migrateWhenAlone(told, () -> {});
    return Estimate.of(
        question,
        sheet,
        new Plan(sheet, answers, options.retry()),
        answers.used(),
        options.sendsBatches());
  }

  /**
   * Asks what is missing, and writes all rows. After a {@code stop} it throws, and writes nothing.
   */
  public Report run(Output output, Stop stop, Watcher watcher) {
    new Schema(ledger).migrateWhenAlone(watcher::note, stop::check);
    try (QueueLock lock = new QueueLock(ledger, question.queue())) {
      if (!lock.take()) {
        watcher.note("waiting for another `waybill ask` that has the same question and key");
        while (!lock.take()) {
          stop.check();
          Blocking.sleep(BETWEEN_TRIES);
        }
      }
      Sent left = clearQueue();
      Totals before = usage();
      Plan plan = new Plan(sheet, answers, options.retry());
      long reused = plan.answeredRows;
      boolean budgetReached = false;
      if (plan.calls() + plan.batchedRows > 0) {
        checkBatches(left, watcher);
        budgetReached = !ask(plan, left, stop, watcher);
        plan = new Plan(sheet, answers, /* retry= */ false);
      }
      Report report =
          new Report(
              question.queue(),
              question.group(),
              new Report.Rows(
                  sheet.rows(),
                  plan.answeredRows,
                  reused,
                  sheet.emptyRows(),
                  plan.failedRows,
                  plan.rowsToAsk + plan.batchedRows,
                  plan.causes()),
              since(before),
              budgetReached);
      output.write(
          answers,
          !report.isComplete(),
          budgetReached
              ? "not asked: the budget was reached"
              : "its job was cancelled, pruned or erased",
          stop);
      return report;
    }
  }

  /** Refuses a run that could pay for a row twice, or would wait for no batch. */
  private void checkBatches(Sent left, Watcher watcher) {
    for (String other :
        new Queues(ledger)
            .names(name -> name.startsWith(question.family()) && !name.equals(question.queue()))) {
      Sent theirs = new LeftBatches(ledger, other).sent();
      if (!theirs.jobs().isEmpty()) {
        throw new BadInput(
            "this question is in %s under another key; run it with that key to collect the answers, or give them up with `waybill cancel %s --group %s`"
                .formatted(theirs.describe(), other, question.group()));
      }
    }
    if (left.jobs().isEmpty()) {
      if (options.sendsBatches() && question.model().lacksBatchApi()) {
        throw AskWorker.noBatchApi();
      }
    } else if (options.batch() == null) {
      throw new BadInput(
          "an earlier run has sent this question in "
              + left.describe()
              + "; add --batch to collect the answers, or --batch 0s to take what is ready and ask the rest at the full price");
    } else {
      watcher.note("collecting " + left.describe() + " of an earlier run");
    }
    // The jobs of the others were cancelled, and may be about to be replayed.
    batches.takeOver(Objects.requireNonNullElse(options.batch(), Duration.ZERO));
  }

  private boolean ask(Plan plan, Sent left, Stop stop, Watcher watcher) {
    stop.check();
    // Read first, since the worker collects batches as soon as it has started.
    Before before = answers.before();
    try (AskWorker worker = new AskWorker(settings, question, options, stop, watcher)) {
      return worker.run(sheet, plan, before, left.jobs().size());
    } finally {
      // No worker is left for them, so they would look stuck.
      if (!stop.isHurried()) {
        Sent out = clearQueue();
        if (!out.jobs().isEmpty()) {
          watcher.note("the provider goes on with " + out.describe());
        }
      }
    }
  }

  /** Answers with what it has left. */
  private Sent clearQueue() {
    batches.takeOver(null);
    Sent left = batches.sent();
    if (isKnown()) {
      operations
          .control()
          .cancelUnfinished(
              Scope.of(question.queue()), job -> !left.jobs().contains(job.seq()), options.actor());
      batches.withdraw();
      operations.spending().capGroup(question.queue(), question.group(), "none");
    }
    return left;
  }

  private boolean isKnown() {
    return !new Queues(ledger).names(question.queue()::equals).isEmpty();
  }

  private Totals usage() {
    return operations
        .spending()
        .usage(Reach.ALL, Scope.of(question.queue()), CallReports.By.MODEL, null)
        .total();
  }

  private Report.Spent since(Totals before) {
    Totals now = usage();

    boolean unpriced = now.unpriced() > before.unpriced();
    return new Report.Spent(
        (now.calls() - now.inBatches()) - (before.calls() - before.inBatches()),
        Math.max(0, now.unknown() - before.unknown()),
        now.inputTokens() - before.inputTokens(),
        now.outputTokens() - before.outputTokens(),
        unpriced ? null : growth(before.cost(), now.cost()),
        unpriced ? null : growth(before.savedByBatches().cost(), now.savedByBatches().cost()));
  }

  private static @Nullable BigDecimal growth(
      @Nullable BigDecimal before, @Nullable BigDecimal now) {
    return now == null ? null : now.subtract(Objects.requireNonNullElse(before, BigDecimal.ZERO));
  }

  @Override
  public void close() {
    ledger.close();
  }
}
