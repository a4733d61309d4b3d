package io.waybill.attempt;

import io.waybill.api.PermanentFailure;
import io.waybill.api.WaybillHeaders;
import io.waybill.attempt.parking.Continuations;
import io.waybill.job.Claim;
import io.waybill.job.payload.Format;
import io.waybill.job.retry.SentBack;
import io.waybill.job.worker.WorkerOptions;
import io.waybill.ledger.claim.QueueLedger.Done;
import io.waybill.ledger.waits.ParkingLedger;
import io.waybill.ledger.waits.ParkingLedger.Parked;
import io.waybill.ledger.waits.ParkingLedger.Place;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.SchemaFile;
import io.waybill.trace.JobSpan;
import io.waybill.trace.Tracing;
import java.io.IOException;
import java.util.Set;
import org.apache.camel.CamelContext;
import org.apache.camel.Consumer;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePattern;
import org.apache.camel.Message;
import org.apache.camel.support.DefaultConsumer;
import org.apache.camel.support.DefaultExchange;
import org.apache.camel.support.DefaultPooledExchange;
import org.jspecify.annotations.Nullable;

/** One attempt: the user's route, on an exchange of its own that cannot reach the delivery. */
public final class UserRoute {
  /** How an attempt ends, unless it fails. */
  public sealed interface Ending {}

  /** The route's exchange, with the result as its body, and that result as JSON. */
  @SuppressWarnings("ArrayRecordComponent") // Results are large, never changed and never compared.
  public record Result(Exchange exchange, byte[] json) implements Ending {
    public Done done(Attempt attempt) {
      return new Done(attempt.claim(), json, attempt.checkpoints().anySaved());
    }
  }

  /** The route has stopped at a wait. With no place, the wait that it came from was not over. */
  public record Stop(@Nullable Place place) implements Ending {
    public Parked parked(Attempt attempt) {
      return new Parked(attempt.claim(), place, attempt.checkpoints().anySaved());
    }
  }

  private final Consumer consumer;
  private final Tracing tracing;
  private final Format format;
  private final Bodies bodies;
  private final WaitingSteps waiting;
  private final @Nullable SchemaFile schema;

  public UserRoute(DefaultConsumer consumer, WorkerOptions options, ParkingLedger parking) {
    CamelContext context = consumer.getEndpoint().getCamelContext();
    this.consumer = consumer;
    this.tracing = Tracing.of(context);
    this.format = options.format();
    this.bodies = new Bodies(context);
    this.waiting =
        new WaitingSteps(Continuations.install(context, consumer.getRoute()), parking, bodies);
    this.schema = options.schema() == null ? null : new SchemaFile(context, options.schema());
  }

  /** The names of the steps at which its jobs can wait. */
  public Set<String> waitingSteps() {
    return waiting.names();
  }

  /** Starts the span of an attempt. */
  public JobSpan span(Claim claim) {
    JobSpan span = tracing.process(claim.queue(), claim.trace(), claim.headers());
    return span.isRecording()
        ? span.with("messaging.message.id", claim.id())
            .with("waybill.attempt", claim.attempt())
            .with("waybill.group", claim.group())
        : span;
  }

  public Ending run(Attempt attempt, byte[] payload) throws Exception {
    attempt.begin();
    // Not the consumer's own kind of exchange, which a host may pool while onCommit still needs it.
    Exchange exchange =
        newExchange(consumer.getEndpoint(), consumer.getEndpoint().getExchangePattern());
    nameJob(exchange.getMessage(), attempt.claim());
    if (!attempt.claim().resumes()) {
      exchange.getMessage().setBody(read(exchange, payload));
    } else if (!waiting.restore(attempt, exchange)) {
      return new Stop(null);
    }
    // After the restore, which brings back the header of the attempt before the wait.
    attempt.span().handTo(exchange);
    Parking parking = new Parking(attempt, exchange, waiting);
    exchange.setProperty(Attempt.PROPERTY, attempt);
    exchange.setProperty(Parking.PROPERTY, parking);
    attempt.checkpoints().used().startAt(exchange);
    process(attempt, exchange);
    return parking.place() == null ? result(exchange) : new Stop(parking.place());
  }

  private void process(Attempt attempt, Exchange exchange) throws Exception {
    exchange.setProperty(SendBackScope.PROPERTY, attempt.scope());
    try {
      consumer.getProcessor().process(exchange);
    } catch (Exception e) {
      exchange.setException(e);
    }
    // Decided here: a branch that outlives the route is sent back only because the route has ended.
    SentBack sentBack = attempt.scope().sentBack();
    exchange.removeProperty(SendBackScope.PROPERTY);
    if (sentBack != null) {
      // No reply is dropped. This attempt is free, so a bad one could be bought again for ever.
      attempt.checkpoints().awaitOpenSteps();
      throw sentBack;
    }
    Exception failure = Failures.of(exchange).orElse(null);
    if (failure != null) {
      attempt.checkpoints().failed(failure);
      throw failure;
    }
    attempt.checkpoints().routeSucceeded();
  }

  private @Nullable Object read(Exchange exchange, byte[] payload) {
    Object body = bodies.read(exchange, format, payload);
    String mismatch = schema == null ? null : schema.mismatch(body).orElse(null);
    if (mismatch != null) {
      throw new PermanentFailure("the payload does not match the schema: " + mismatch);
    }
    return body;
  }

  private Result result(Exchange exchange) throws Exception {
    try {
      Object result = Bodies.resultValue(exchange);
      exchange.getMessage().setBody(result);
      return new Result(exchange, bodies.write(exchange, "result", result));
    } catch (BadInput e) {
      // Another attempt would be paid for, and give the same.
      throw new PermanentFailure(String.valueOf(e.getMessage()));
    }
  }

  /** In no pool. But a split on a host that pools exchanges can copy only the pooled kind. */
  static Exchange newExchange(Endpoint from, ExchangePattern pattern) {
    return from.getCamelContext()
            .getCamelContextExtension()
            .getProcessorExchangeFactory()
            .isPooled()
        ? DefaultPooledExchange.newFromEndpoint(from, pattern)
        : DefaultExchange.newFromEndpoint(from, pattern);
  }

  static void nameJob(Message message, Claim claim) throws IOException {
    message.setHeader(WaybillHeaders.JOB_ID, claim.id());
    message.setHeader(WaybillHeaders.QUEUE, claim.queue());
    if (claim.owners().tenant() != null) {
      message.setHeader(WaybillHeaders.TENANT, claim.owners().tenant());
    }
    if (claim.group() != null) {
      message.setHeader(WaybillHeaders.GROUP, claim.group());
    }
    message.setHeader(WaybillHeaders.ATTEMPT, claim.attempt());
    message.setHeader(WaybillHeaders.HEADERS, Bodies.readHeaders(claim.headers()));
  }
}
