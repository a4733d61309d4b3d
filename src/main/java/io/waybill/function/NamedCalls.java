package io.waybill.function;

import io.waybill.api.AskAgain;
import io.waybill.api.PermanentFailure;
import io.waybill.api.RetryLater;
import io.waybill.attempt.Attempt;
import io.waybill.function.FunctionRecord.Named;
import io.waybill.function.Run.Call;
import io.waybill.function.RunFailed.StepFailed;
import io.waybill.job.retry.SentBack;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.ledger.checkpoints.Role.Kind;
import io.waybill.ledger.checkpoints.Role.Part;
import io.waybill.runtime.Halt;
import io.waybill.runtime.text.Texts;
import java.util.List;
import java.util.concurrent.CancellationException;

/**
 * The rules that hold for every named call of a function: when it is made, and what a failure
 * means.
 */
final class NamedCalls {
  static final String ASK_AGAIN =
      "AskAgain does not work in a function, whose record stands; to ask a model again, use a new name";

  /** Gives a name its outcome on the record. */
  interface Making {
    void make(Call call, Named named) throws Exception;
  }

  /** Does the work of a step or a model call. */
  interface Work {
    Value run(Call call, Named named) throws Exception;
  }

  final FunctionRecord record;
  private final Attempt attempt;
  private final Run run;
  private final long startNanos;
  private volatile boolean madeProgress;

  NamedCalls(Attempt attempt, Run run, FunctionRecord record) {
    this.attempt = attempt;
    this.run = run;
    this.record = record;
    startNanos = System.nanoTime();
  }

  /** The name's output, or its permanent failure. {@code making} is run even if it has either. */
  Value call(String name, Kind kind, Making making) {
    try (Call call = run.begin()) {
      Named named;
      try {
        named = record.ask(name, kind);
        boolean isNew = !named.hasOutcome();
        making.make(call, named);
        if (isNew) {
          noteProgress(named);
        }
      } catch (Exception e) {
        throw end(call, name, e);
      }
      return record.outcome(named);
    }
  }

  /**
   * For work that is done unless the record has its outcome. A model's reply is saved by its call.
   */
  Value work(String name, Kind kind, Work work) {
    return call(
        name,
        kind,
        (call, named) -> {
          if (!named.hasOutcome()) {
            if (!call.isInsideStep()) {
              endRunIfWanted();
            }
            record.beforeNewCall(kind);
            attempt(call, named, work);
          }
        });
  }

  /** Ends the job for a mistake in the function's code, which the function cannot catch. */
  Abandoned refuse(String why) {
    try (Call call = run.begin()) {
      return call.end(new RunFailed(new PermanentFailure(why)));
    }
  }

  private void attempt(Call call, Named named, Work work) throws Exception {
    Value output;
    try {
      output = work.run(call, named);
    } catch (Exception | Error thrown) {
      Halt.ifOutOfMemory(thrown);
      judge(call, named, thrown);
      return;
    }
    if (call.hasAbandonedCall()) {
      throw call.abandon();
    } else if (named.kind == Kind.MODEL) {
      record.noteSaved(named, output);
    } else {
      record.save(named, Part.OUTPUT, output);
    }
  }

  /** Returns if the failure is one that the function gets. */
  private void judge(Call call, Named named, Throwable thrown) throws Exception {
    List<Throwable> causes = Texts.causes(thrown);
    if (call.hasAbandonedCall() || causes.stream().anyMatch(Abandoned.class::isInstance)) {
      throw call.abandon();
    } else if (call.canBeCancelled()
        && (Thread.interrupted()
            || causes.stream().anyMatch(InterruptedException.class::isInstance))) {
      throw new InterruptedException();
    } else if (thrown instanceof Misuse misuse) {
      throw misuse;
    }
    for (Throwable cause : causes) {
      if (cause instanceof SentBack sentBack) {
        throw sentBack;
      } else if (cause instanceof AskAgain) {
        throw new Misuse(ASK_AGAIN);
      } else if (cause instanceof PermanentFailure && !attempt.isCutShort()) {
        record.save(named, Part.FAILURE, String.valueOf(cause.getMessage()));
        return;
      }
    }
    attempt.steps().threw(named.name, thrown);
    // First, so that no other thread begins a step while this one waits for the ledger.
    Abandoned abandoned = call.end(new RunFailed(new StepFailed(named.name, thrown)));
    if (named.part(Part.TRIED) == null && causes.stream().noneMatch(RetryLater.class::isInstance)) {
      record.save(named, Part.TRIED, Texts.rootMessage(thrown));
    }
    throw abandoned;
  }

  private RuntimeException end(Call call, String name, Exception thrown) {
    if (thrown instanceof InterruptedException && call.canBeCancelled()) {
      Thread.currentThread().interrupt();
      return new CancellationException("'" + name + "' was interrupted, and is not recorded");
    } else if (thrown instanceof SentBack sentBack) {
      throw call.end(sentBack);
    }
    throw call.end(
        new RunFailed(
            thrown instanceof Misuse
                ? new PermanentFailure(String.valueOf(thrown.getMessage()))
                : new StepFailed(name, thrown)));
  }

  private void noteProgress(Named named) throws Exception {
    madeProgress = true;
    if (named.part(Part.TRIED) != null) {
      record.forgetFailures();
    }
    if (!hasRunLong()) {
      attempt.clock().restart();
    }
  }

  /**
   * Between two steps a run can end at no cost. It does so for a queue that is stopping, and before
   * the broker's timeout could take its delivery away.
   */
  private void endRunIfWanted() {
    if (attempt.starts().wantsWaitsEnded()) {
      throw new SentBack("its queue was stopping, so it stopped between two steps");
    } else if (madeProgress && hasRunLong()) {
      throw new SentBack("it had run for long, and goes on with a new delivery");
    }
  }

  private boolean hasRunLong() {
    return System.nanoTime() - startNanos > attempt.starts().longestWait().toNanos();
  }
}
