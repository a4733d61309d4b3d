package io.waybill.worker;

import io.waybill.api.WaybillHeaders;
import io.waybill.attempt.Bodies;
import io.waybill.attempt.JoiningEndpoint;
import io.waybill.dispatch.Submitter;
import io.waybill.job.Due;
import io.waybill.job.Format;
import io.waybill.job.Input;
import io.waybill.job.JobState;
import io.waybill.job.NewJob;
import io.waybill.ledger.jobs.Queues;
import io.waybill.runtime.text.Durations;
import java.util.UUID;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.support.DefaultProducer;
import org.jspecify.annotations.Nullable;

/** {@code to("waybill:QUEUE")}. It succeeds once the job is stored. */
final class SubmitProducer extends DefaultProducer {
  private final Node node;
  private final Worker worker;
  private final String queue;
  private final Bodies bodies;
  private final Submitter.Sender sender;
  private volatile @Nullable Format format;

  SubmitProducer(WaybillEndpoint endpoint, Node node, String queue) {
    super(endpoint);
    this.node = node;
    this.worker = node.worker();
    this.queue = queue;
    bodies = new Bodies(endpoint.getCamelContext());
    sender = new Submitter.Named("route:" + node.name());
  }

  static String id(Exchange exchange) {
    String id = exchange.getMessage().getHeader(WaybillHeaders.SUBMIT_ID, String.class);
    return id == null ? UUID.randomUUID().toString() : id;
  }

  @Override
  protected void doStart() throws Exception {
    super.doStart();
    node.addRoutesIfRunning();
  }

  @Override
  public void process(Exchange exchange) throws Exception {
    JobState state = JoiningEndpoint.join(exchange, () -> submit(exchange));
    exchange.getMessage().setHeader(WaybillHeaders.SUBMITTED_STATE, state.toString());
  }

  private JobState submit(Exchange exchange) throws Exception {
    Message message = exchange.getMessage();
    String ttl = message.getHeader(WaybillHeaders.SUBMIT_TTL, String.class);
    Object at = message.getHeader(WaybillHeaders.SUBMIT_AT);
    NewJob job =
        new NewJob(
            id(exchange),
            bodies.payload(exchange, format()),
            bodies.headers(exchange),
            at == null ? null : Due.parse(WaybillHeaders.SUBMIT_AT, at.toString()),
            ttl == null ? null : Durations.parsePositive(WaybillHeaders.SUBMIT_TTL, ttl));

    JobState state = worker.submitter.submit(queue, sender, new Input(job, "the exchange")).state();
    message.setHeader(WaybillHeaders.SUBMITTED_ID, job.id());
    return state;
  }

  /** Also makes sure that the queue is known, so that a mistyped name swallows no job. */
  private Format format() {
    Format known = format;
    if (known == null) {
      known =
          worker.ledger.inTransaction()
              ? lookUpFormat()
              : worker.ledger.untilHeld(this::lookUpFormat, Worker.SUBMIT_PATIENCE);
      format = known;
    }
    return known;
  }

  private Format lookUpFormat() {
    worker.schema.ensure();
    Queues queues = new Queues(worker.ledger);
    // A route of this process may submit before the route that consumes the queue has started.
    worker
        .existingConsumer(queue)
        .ifPresent(own -> queues.register(own.options(), /* settled= */ false));
    return queues.named(queue).format();
  }
}
