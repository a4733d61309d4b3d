package io.waybill.worker;

import io.waybill.api.WaybillHeaders;
import io.waybill.attempt.Bodies;
import io.waybill.attempt.JoiningEndpoint;
import io.waybill.consume.QueueWorker;
import io.waybill.job.Due;
import io.waybill.job.Format;
import io.waybill.job.JobState;
import io.waybill.job.NewJob;
import io.waybill.job.PublishOutcome;
import io.waybill.ledger.db.GroupCommit;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.jobs.Queues;
import io.waybill.ledger.jobs.Submissions;
import io.waybill.ledger.jobs.Submissions.Novelty;
import io.waybill.ledger.jobs.Submissions.Stored;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.apache.camel.Exchange;
import org.apache.camel.Message;
import org.apache.camel.support.DefaultProducer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * {@code to("waybill:QUEUE")}. It succeeds once the job is stored: if the broker is away the job is
 * pending, and a relay dispatches it later.
 */
final class SubmitProducer extends DefaultProducer {
  private static final Logger LOG = LoggerFactory.getLogger(SubmitProducer.class);

  /** How long a submit waits out an outage before its caller is told. */
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Node node;
  private final Ledger ledger;
  private final String queue;
  private final Bodies bodies;
  private final Submissions submissions;
  private final GroupCommit<NewJob, Stored> stores;
  private final GroupCommit<Long, JobState> dispatches;
  private volatile @Nullable Format format;

  SubmitProducer(WaybillEndpoint endpoint, Node node, String queue) {
    super(endpoint);
    this.node = node;
    this.ledger = node.ledger();
    this.queue = queue;
    bodies = new Bodies(endpoint.getCamelContext());
    submissions = new Submissions(ledger);
    stores = new GroupCommit<>(ledger, this::store, job -> job.payload().length, PATIENCE);
    dispatches = new GroupCommit<>(ledger, this::dispatch);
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

    boolean inOnCommit = ledger.inTransaction();
    Stored stored = inOnCommit ? store(List.of(job)).get(0) : await(stores.add(job));
    if (stored.novelty() == Novelty.CONFLICT) {
      throw new BadInput(
          "job '" + Texts.oneLine(job.id()) + "' is already in " + queue + " with other content");
    }
    JobState state = stored.state();
    if (inOnCommit) {
      ledger.afterCommit(node::wakeRelay);
    } else if (state == JobState.PENDING) {
      state = await(dispatches.add(stored.seq()));
    }
    message.setHeader(WaybillHeaders.SUBMITTED_ID, job.id());
    return state;
  }

  private List<Stored> store(List<NewJob> jobs) {
    return submissions.store(queue, jobs, "route:" + node.name());
  }

  private List<JobState> dispatch(List<Long> seqs) {
    Map<Long, PublishOutcome> outcomes = tryDispatch(seqs.stream().distinct().toList());
    return seqs.stream()
        .map(seq -> outcomes.get(seq) instanceof PublishOutcome.Confirmed)
        .map(confirmed -> confirmed ? JobState.QUEUED : JobState.PENDING)
        .toList();
  }

  private Map<Long, PublishOutcome> tryDispatch(List<Long> seqs) {
    try {
      Map<Long, PublishOutcome> outcomes = node.relay().dispatch(queue, seqs);
      if (outcomes.size() < seqs.size()) {
        node.wakeRelay();
      }
      return outcomes;
    } catch (ServerFailure e) {
      LOG.debug("queue={} {} jobs stay pending: {}", queue, seqs.size(), e.getMessage());
      return Map.of();
    }
  }

  /** Also makes sure that the queue is known, so that a mistyped name swallows no job. */
  private Format format() throws Exception {
    Format known = format;
    if (known == null) {
      known =
          ledger.inTransaction() ? lookUpFormat() : ledger.untilHeld(this::lookUpFormat, PATIENCE);
      format = known;
    }
    return known;
  }

  private Format lookUpFormat() {
    node.migrate();
    Queues queues = new Queues(ledger);
    // A route of this process may submit before the route that consumes the queue has started.
    node.existingWorker(queue)
        .map(QueueWorker::options)
        .filter(own -> queues.all().stream().noneMatch(each -> each.name().equals(queue)))
        .ifPresent(own -> queues.register(queue, own.format(), own.declare(), own.ttl()));
    return queues.named(queue).format();
  }

  private static <T> T await(CompletableFuture<T> answer) throws Exception {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof Exception cause ? cause : e;
    }
  }
}
