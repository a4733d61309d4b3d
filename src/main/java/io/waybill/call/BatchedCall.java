package io.waybill.call;

import io.waybill.attempt.checkpoint.Batched;
import io.waybill.ledger.batches.BatchRequest;
import io.waybill.ledger.calls.Calls.Answer;
import io.waybill.ledger.calls.Calls.Batching;
import io.waybill.ledger.calls.Calls.Call;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import java.util.concurrent.Callable;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;

/**
 * A call that may wait for a batch.
 *
 * @param request makes what is to be stored, given the number of the call that holds its estimate
 * @param direct asks at the full price
 */
public record BatchedCall(
    Batching batching, LongFunction<BatchRequest> request, Callable<Value> direct) {
  private static final long LOOK_MILLIS = 250;

  /** Holds its estimate and throws {@link Batched}, unless the ledger says to ask directly. */
  Value run(JobCall job) throws Exception {
    job.purchase.noteRequest(() -> job.request.post(job.purchase.callId()).body());
    Semaphore firstCalls = job.limiter.firstCalls;
    long since = System.nanoTime();
    boolean isFirst = false;
    try {
      while (true) {
        Call call =
            new Call(
                job.caller.attempt.claim(),
                job.purchase.callId(),
                job.request.estimate(),
                batching,
                job.step());
        // Ahead of the direct calls, since it takes nothing of their pace.
        Answer answer = job.ask(call, /* first= */ true);
        if (answer instanceof Answer.Go) {
          throw new Batched(call.id(), request.apply(call.number()));
        } else if (answer instanceof Answer.Direct || isFirst) {
          return direct.call();
        } else if (job.caller.mustLeave(since)) {
          throw new Caller.StillWaiting(job.limiter.label());
        }
        // A budget needs a reply to estimate from, so a few calls go direct. With a permit it asks
        // the ledger once more, since the call that freed the permit may have brought that reply.
        isFirst = firstCalls.tryAcquire(LOOK_MILLIS, TimeUnit.MILLISECONDS);
      }
    } finally {
      if (isFirst) {
        firstCalls.release();
      }
    }
  }
}
