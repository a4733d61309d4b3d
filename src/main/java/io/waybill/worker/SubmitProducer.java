package io.waybill.worker;

import io.opentelemetry.context.Scope;
import io.waybill.api.WaybillHeaders;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.body.Bodies;
import io.waybill.attempt.checkpoint.Checkpoints;
import io.waybill.attempt.commit.JoiningEndpoint;
import io.waybill.dispatch.Submitter;
import io.waybill.job.JobState;
import io.waybill.job.Priority;
import io.waybill.job.submit.Due;
import io.waybill.job.submit.Input;
import io.waybill.job.submit.Membership;
import io.waybill.job.submit.NewJob;
import io.waybill.runtime.text.Durations;
import java.util.UUID;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.support.DefaultProducer;
import org.jspecify.annotations.Nullable;

/** {@code to("waybill:QUEUE")}. It succeeds once the job is stored. */
final class SubmitProducer extends DefaultProducer {
  /** A split's later jobs are left to a relay, which may take a second to notice them. */
  private static final int PUBLISHED_SINGLY = 100;

  private final Node node;
  private final Worker worker;
  private final String queue;
  private final Bodies bodies;
  private final Submitter.Sender sender;
  private final Submitter.Sender serial;

  SubmitProducer(WaybillEndpoint endpoint, Node node, String queue) {
    super(endpoint);
    this.node = node;
    this.worker = node.worker();
    this.queue = queue;
    bodies = new Bodies(endpoint.getCamelContext());
    sender = new Submitter.Named("route:" + node.name());
    serial = new Submitter.Serial(sender.actor());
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
  @SuppressWarnings("try")
  public void process(Exchange exchange) throws Exception {
    try (Scope unused = Attempt.enter(exchange, node.tracing())) {
      JoiningEndpoint.join(exchange, () -> submit(exchange));
    }
  }

  private Exchange submit(Exchange exchange) throws Exception {
    Message message = exchange.getMessage();
    Membership membership =
        Membership.of(
            message.getHeader(WaybillHeaders.SUBMIT_GROUP, String.class),
            message.getHeader(WaybillHeaders.SUBMIT_THEN, String.class),
            tenant(exchange),
            Priority.parse(
                WaybillHeaders.SUBMIT_PRIORITY,
                message.getHeader(WaybillHeaders.SUBMIT_PRIORITY, String.class)));
    if (membership.then() != null) {
      worker.formatOf(membership.then());
      if (message.getBody() == null) {
        worker.formatOf(queue);
        worker.submitter.open(queue, sender, membership);
        return exchange;
      }
    }
    byte[] payload = bodies.payload(exchange, worker.formatOf(queue));
    if (message.getHeader(WaybillHeaders.SUBMIT_ID) == null
        && exchange.getProperty(Attempt.PROPERTY) instanceof Attempt attempt) {
      // With a random id, each retry of the submitting job would add a job, to be paid for again.
      // The number, since a queue that was deleted can have a job of the same id again.
      String submit =
          "submit %d %s %s/%s"
              .formatted(attempt.claim().seq(), queue, membership.group(), membership.tenant());
      Checkpoints.of(exchange)
          .withStableId(
              exchange, submit, payload, id -> store(exchange, id.toString(), membership, payload));
    } else {
      store(exchange, id(exchange), membership, payload);
    }
    return exchange;
  }

  private void store(Exchange exchange, String id, Membership membership, byte[] payload) {
    Message message = exchange.getMessage();
    String ttl = message.getHeader(WaybillHeaders.SUBMIT_TTL, String.class);
    Object at = message.getHeader(WaybillHeaders.SUBMIT_AT);
    NewJob job =
        new NewJob(
                id,
                payload,
                bodies.headers(exchange),
                at == null ? null : Due.parse(WaybillHeaders.SUBMIT_AT, at.toString()),
                ttl == null ? null : Durations.parsePositive(WaybillHeaders.SUBMIT_TTL, ttl))
            .tied(membership);

    boolean oneOfMany =
        exchange.getProperty(Exchange.SPLIT_INDEX, 0, int.class) >= PUBLISHED_SINGLY;
    JobState state =
        worker
            .submitter
            .submit(queue, oneOfMany ? serial : sender, new Input(job, "the exchange"))
            .state();
    message.setHeader(WaybillHeaders.SUBMITTED_ID, job.id());
    message.setHeader(WaybillHeaders.SUBMITTED_STATE, state.toString());
  }

  private static @Nullable String tenant(Exchange exchange) {
    String named = exchange.getMessage().getHeader(WaybillHeaders.SUBMIT_TENANT, String.class);
    return named == null && exchange.getProperty(Attempt.PROPERTY) instanceof Attempt attempt
        ? attempt.claim().owners().tenant()
        : named;
  }
}
