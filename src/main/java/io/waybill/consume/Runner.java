package io.waybill.consume;

import io.waybill.attempt.JobThreads;
import io.waybill.attempt.commit.CommitRoute;
import io.waybill.job.Claim;
import io.waybill.job.worker.WorkerOptions;
import io.waybill.ledger.claim.QueueLedger;
import java.util.List;
import org.apache.camel.support.DefaultConsumer;
import org.jspecify.annotations.Nullable;

/** A user's route from its start to its stop, with the threads and slots that it runs on. */
record Runner(
    StartLimiter limiter, JobThreads threads, UserRoute route, @Nullable CommitRoute onCommit) {

  static Runner of(
      DefaultConsumer userRoute, WorkerOptions options, WorkerParts worker, QueueLedger jobs)
      throws Exception {
    JobThreads threads = new JobThreads(options.queue(), options.virtualThreads());
    String uri = options.onCommit();
    return new Runner(
        new StartLimiter(options, worker, threads::stuck),
        threads,
        new UserRoute(userRoute, options, jobs),
        uri == null
            ? null
            : new CommitRoute(userRoute.getEndpoint().getCamelContext(), uri, jobs, threads));
  }

  WorkerOptions options() {
    return limiter.options();
  }

  /** Interrupts whatever still runs, and returns those claims. */
  List<Claim> stop() {
    limiter.abandon();
    List<Claim> unfinished = threads.stop();
    if (onCommit != null) {
      onCommit.stop();
    }
    return unfinished;
  }
}
