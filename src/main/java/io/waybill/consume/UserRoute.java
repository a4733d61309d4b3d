package io.waybill.consume;

import io.waybill.api.PermanentFailure;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.Failures;
import io.waybill.attempt.body.Bodies;
import io.waybill.attempt.body.JobExchanges;
import io.waybill.attempt.checkpoint.Checkpoints;
import io.waybill.attempt.commit.CommitRoute;
import io.waybill.camel.RouteHooks;
import io.waybill.job.Claim;
import io.waybill.job.StepTable;
import io.waybill.job.payload.Format;
import io.waybill.job.retry.SentBack;
import io.waybill.job.worker.WorkerOptions;
import io.waybill.ledger.claim.QueueLedger;
import io.waybill.ledger.claim.QueueLedger.Done;
import io.waybill.ledger.waits.ParkingLedger.Parked;
import io.waybill.ledger.waits.ParkingLedger.Place;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.SchemaFile;
import io.waybill.trace.JobSpan;
import io.waybill.trace.Tracing;
import io.waybill.waiting.Parking;
import io.waybill.waiting.WaitingSteps;
import java.util.List;
import org.apache.camel.CamelContext;
import org.apache.camel.Consumer;
import org.apache.camel.Exchange;
import org.apache.camel.support.DefaultConsumer;
import org.jspecify.annotations.Nullable;

/** One attempt: the user's route, on an exchange of its own that cannot reach the delivery. */
final class UserRoute {
  /** How an attempt ends, unless it fails. */
  sealed interface Ending {}

  /** The route has run to its end. */
  record Finished(CommitRoute.Result result) implements Ending {}

  /** The route has stopped at a wait, or the wait that it came from was not over. */
  record Waiting(Parked parked) implements Ending {}

  private final Consumer consumer;
  private final QueueLedger jobs;
  private final Tracing tracing;
  private final Format format;
  private final Bodies bodies;
  private final WaitingSteps waiting;
  private final @Nullable SchemaFile schema;

  UserRoute(DefaultConsumer consumer, WorkerOptions options, QueueLedger jobs) {
    RouteHooks.check(consumer.getRoute());
    this.jobs = jobs;
    CamelContext context = consumer.getEndpoint().getCamelContext();
    this.consumer = consumer;
    this.tracing = Tracing.of(context);
    this.format = options.format();
    this.bodies = new Bodies(context);
    this.waiting = new WaitingSteps(consumer.getRoute(), jobs.parking(), bodies);
    this.schema = options.schema() == null ? null : new SchemaFile(context, options.schema());
  }

  /** The steps at which its jobs can wait. */
  List<StepTable.Step> waitingSteps() {
    return waiting.all();
  }

  /** Starts the span of an attempt. */
  JobSpan span(Claim claim) {
    JobSpan span = tracing.process(claim.queue(), claim.trace(), claim.headers());
    return span.isRecording()
        ? span.with("messaging.message.id", claim.id())
            .with("waybill.attempt", claim.attempt())
            .with("waybill.group", claim.group())
        : span;
  }

  /** {@code keepSteps} can change while a remote queue runs. */
  Ending run(Attempt attempt, byte[] payload, boolean keepSteps) throws Exception {
    attempt.begin();
    // Not the consumer's own kind of exchange, which a host may pool while onCommit still needs it.
    Exchange exchange =
        JobExchanges.create(consumer.getEndpoint(), consumer.getEndpoint().getExchangePattern());
    JobExchanges.nameJob(exchange.getMessage(), attempt.claim());
    Parking parking = Parking.startAt(exchange, attempt, waiting);
    Checkpoints checkpoints =
        Checkpoints.startAt(exchange, attempt, jobs.checkpoints(), parking::stopAt, keepSteps);
    if (!attempt.claim().resumes()) {
      exchange.getMessage().setBody(read(exchange, payload));
    } else if (!waiting.restore(attempt, exchange, checkpoints)) {
      return new Waiting(new Parked(attempt.claim(), null, /* saved= */ false));
    }
    // After the restore, which brings back the header of the attempt before the wait.
    attempt.span().handTo(exchange);
    attempt.runOn(exchange);
    process(attempt, checkpoints, exchange);
    Place place = parking.place();
    if (place != null) {
      return new Waiting(new Parked(attempt.claim(), place, checkpoints.anySaved()));
    }
    Done done = new Done(attempt.claim(), result(exchange), checkpoints.anySaved());
    return new Finished(new CommitRoute.Result(exchange, done, checkpoints));
  }

  private void process(Attempt attempt, Checkpoints checkpoints, Exchange exchange)
      throws Exception {
    try {
      consumer.getProcessor().process(exchange);
    } catch (Exception e) {
      exchange.setException(e);
    }
    attempt.close();
    SentBack sentBack = attempt.scope().sentBack();
    if (sentBack != null) {
      // No reply is dropped. This attempt is free, so a bad one could be bought again for ever.
      checkpoints.awaitOpenSteps();
      throw sentBack.ending();
    }
    Exception failure = Failures.of(exchange).orElse(null);
    if (failure != null) {
      checkpoints.failed(failure);
      throw failure;
    }
    checkpoints.routeSucceeded();
  }

  private @Nullable Object read(Exchange exchange, byte[] payload) {
    Object body = bodies.read(exchange, format, payload);
    String mismatch = schema == null ? null : schema.mismatch(body).orElse(null);
    if (mismatch != null) {
      throw new PermanentFailure("the payload does not match the schema: " + mismatch);
    }
    return body;
  }

  private byte[] result(Exchange exchange) throws Exception {
    try {
      Object result = Bodies.resultValue(exchange);
      exchange.getMessage().setBody(result);
      return bodies.write(exchange, "result", result);
    } catch (BadInput e) {
      // Another attempt would be paid for, and give the same.
      throw new PermanentFailure(String.valueOf(e.getMessage()));
    }
  }
}
