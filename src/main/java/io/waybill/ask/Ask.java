package io.waybill.ask;

import io.waybill.app.Settings;
import io.waybill.app.Stop;
import io.waybill.ledger.calls.CallReports;
import io.waybill.ledger.calls.CallReports.Totals;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Schema;
import io.waybill.ledger.queues.QueueLock;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.reports.Scope;
import io.waybill.ops.Operations;
import io.waybill.runtime.Blocking;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * Asks a question of a sheet's rows.
 *
 * <p>Each question has a queue for each key, and one run at a time has that queue. So whatever a
 * run finds unfinished there was left by one that is gone: it cancels all of that, with no wait for
 * a claim to lapse, and replays only what its own input needs.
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
  }

  /** Stores no job and makes no call. */
  public Estimate estimate(Consumer<String> told) {
    new Schema(ledger).migrateWhenAlone(told, () -> {});
    return Estimate.of(question, sheet, new Plan(sheet, answers, options.retry()), answers.used());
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
      clearQueue();
      Totals before = usage();
      Plan plan = new Plan(sheet, answers, options.retry());
      long reused = plan.answeredRows;
      boolean budgetReached = false;
      if (plan.calls() > 0) {
        budgetReached = !ask(plan, stop, watcher);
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
                  plan.rowsToAsk,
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

  private boolean ask(Plan plan, Stop stop, Watcher watcher) {
    stop.check();
    try (AskWorker worker = new AskWorker(settings, question, options, stop, watcher)) {
      return worker.run(sheet, plan);
    } finally {
      // No worker is left for them, so they would look stuck.
      if (!stop.isHurried()) {
        clearQueue();
      }
    }
  }

  private void clearQueue() {
    if (isKnown()) {
      operations.control().cancelUnfinished(Scope.of(question.queue()), options.actor());
      operations.spending().capGroup(question.queue(), question.group(), "none");
    }
  }

  private boolean isKnown() {
    return !new Queues(ledger).names(question.queue()::equals).isEmpty();
  }

  private Totals usage() {
    return operations
        .spending()
        .usage(Scope.of(question.queue()), CallReports.By.MODEL, null)
        .total();
  }

  private Report.Spent since(Totals before) {
    Totals now = usage();
    BigDecimal cost = now.cost();
    boolean unpriced = now.unpriced() > before.unpriced();
    return new Report.Spent(
        now.calls() - before.calls(),
        Math.max(0, now.unknown() - before.unknown()),
        now.inputTokens() - before.inputTokens(),
        now.outputTokens() - before.outputTokens(),
        cost == null || unpriced
            ? null
            : cost.subtract(Objects.requireNonNullElse(before.cost(), BigDecimal.ZERO)));
  }

  @Override
  public void close() {
    ledger.close();
  }
}
