package io.waybill.consume;

import io.waybill.attempt.CommitRoute;
import io.waybill.attempt.JobThreads;
import io.waybill.attempt.UserRoute;
import io.waybill.job.Observer;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.Claims;
import io.waybill.ledger.jobs.Dispositions;
import io.waybill.worker.Node;
import java.util.List;
import org.apache.camel.Consumer;
import org.jspecify.annotations.Nullable;

/** What lives from one start of a user's route to its stop. The worker route outlives it. */
public record Shift(
    WorkerOptions options,
    Slots slots,
    Holds holds,
    Admission admission,
    JobThreads threads,
    UserRoute userRoute,
    Observer observer,
    @Nullable CommitRoute commitRoute) {

  public static Shift start(
      Consumer consumer, WorkerOptions options, Claims claims, Node node, Dispositions dispositions)
      throws Exception {
    Ledger ledger = node.ledger();
    Slots slots = new Slots(options.concurrency(), node.liveClaims()::areKeptAlive);
    JobThreads threads = new JobThreads(options.queue(), slots);
    String onCommit = options.onCommit();
    return new Shift(
        options,
        slots,
        new Holds(ledger, node.id(), node.settings().maxWait(), slots),
        new Admission(claims, slots, node.liveClaims(), options.accept()),
        threads,
        new UserRoute(consumer, options),
        node.activity(),
        onCommit == null
            ? null
            : new CommitRoute(
                consumer.getEndpoint().getCamelContext(), onCommit, ledger, dispositions, threads));
  }

  /** Interrupts whatever still runs, and returns whose it was. */
  public List<Arrival> stop() {
    slots.close();
    List<Arrival> unfinished = threads.stop();
    if (commitRoute != null) {
      commitRoute.stop();
    }
    return unfinished;
  }
}
