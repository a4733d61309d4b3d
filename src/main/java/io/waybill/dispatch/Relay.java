package io.waybill.dispatch;

import io.waybill.broker.Broker;
import io.waybill.broker.publish.Publication;
import io.waybill.job.delivery.PublishOutcome;
import io.waybill.ledger.db.JdbcSteps;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.SqlErrors;
import io.waybill.ledger.dispatch.Dispatches;
import io.waybill.ledger.dispatch.Dispatches.Dispatch;
import io.waybill.ledger.dispatch.Dispatches.Due;
import io.waybill.ledger.dispatch.Dispatches.Published;
import io.waybill.ledger.dispatch.Dispatches.Work;
import io.waybill.runtime.AsyncStep;
import io.waybill.runtime.Blocking;
import io.waybill.runtime.Outage;
import io.waybill.runtime.Progress;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.Threads;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.support.DefaultExchange;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The only way into a queue: first dispatch, scheduled job, retry, replay and retransmission. */
public final class Relay {
  private static final String ID = "waybill-relay";
  private static final Logger LOG = LoggerFactory.getLogger(Relay.class);
  private static final String PASS = "pass";
  private static final Duration IDLE = Duration.ofSeconds(1);
  private static final Duration OTHERS_AT_WORK = Duration.ofMillis(50);
  private static final Duration SOON = Duration.ofMillis(5);
  private static final Duration UNTIL_REPORTED = Duration.ofSeconds(2);

  /** For one queue: one being leased, one with the broker, and one having its outcomes recorded. */
  private static final int PASSES_OUT = 3;

  /** With this much awaiting confirms, only small batches are leased, however many queues wait. */
  private static final long BYTES_OUT = 16L * 1024 * 1024;

  /** One trip through the relay route, for the jobs of one lease. */
  private static final class Pass {
    final String queue;
    final CompletableFuture<List<Published>> ended = new CompletableFuture<>();
    boolean givesTurns;
    volatile List<Dispatch> leased;
    volatile List<Published> published = List.of();

    Pass(String queue, List<Dispatch> leased) {
      this.queue = queue;
      this.leased = leased;
    }

    long bytes() {
      return leased.stream().mapToLong(job -> job.payload().length).sum();
    }
  }

  private final CamelContext context;
  private final Ledger ledger;
  private final Broker broker;
  private final PublishRoute publishRoute;
  private final BiConsumer<String, PublishOutcome> observer;
  private final Runnable wake;
  private final Dispatches dispatches;
  private final DirectRoute route;
  private final Outage publishing = new Outage("the broker to take publishes");
  private final TurnSpacing turns = new TurnSpacing();
  private final List<Pass> background = new ArrayList<>();

  /** The queues whose last batch was full and confirmed. Any other gets one pass at a time. */
  private final Set<String> flowing = new HashSet<>();

  /** The queues whose turns the relay will come back to, when a rest or a pass has ended. */
  private final Set<String> turnsPutOff = ConcurrentHashMap.newKeySet();

  // A confirm arrives on the connection's own thread, which must not wait for the database.
  private final Executor recorders = Threads.upTo(PASSES_OUT, "outcomes");
  private volatile long noticeNanos = System.nanoTime() - IDLE.toNanos();
  private boolean failedLastTime;
  private long failingSinceNanos;

  /** {@code wake} has {@link #runOnce} called at once, in a process that calls it at all. */
  public Relay(
      CamelContext context,
      Ledger ledger,
      Broker broker,
      PublishRoute publishRoute,
      BiConsumer<String, PublishOutcome> observer,
      Runnable wake) {
    this.context = context;
    this.ledger = ledger;
    this.broker = broker;
    this.publishRoute = publishRoute;
    this.observer = observer;
    this.wake = wake;
    this.dispatches = new Dispatches(ledger);
    this.route = new DirectRoute(context, ID);
  }

  /** The relay route: due jobs from the ledger, then the publish route, then the outcomes. */
  public void addRoute() throws Exception {
    route.add(
        definition ->
            definition
                // Jobs that were leased as they were stored are in hand already.
                .filter(exchange -> pass(exchange).leased.isEmpty())
                .to(JdbcSteps.ENDPOINT)
                .process(
                    exchange -> pass(exchange).leased = Dispatches.leased(JdbcSteps.rows(exchange)))
                .end()
                .filter(exchange -> !pass(exchange).leased.isEmpty())
                .process(new AsyncStep(this::publishAll))
                .setBody()
                .constant(Dispatches.OUTCOMES.text())
                .to(JdbcSteps.ENDPOINT));
  }

  /** Has a worker's relay look at once for jobs that have become due. */
  public void wake() {
    wake.run();
  }

  /** The same when a job's end has made room for another's turn, which many may do at once. */
  public void madeRoom(String queue) {
    if (!turnsPutOff.contains(queue)) {
      wake();
    }
  }

  /** The same for a notice from SQL, where one submit notifies for others that commit after it. */
  public void notice() {
    noticeNanos = System.nanoTime();
    wake();
  }

  /**
   * Publishes those of the caller's own jobs that are pending, due and in no other relay's hands.
   * It stops at the first trouble: the jobs are stored, and the workers' relays back off properly.
   * Call it outside any transaction.
   */
  Sent dispatch(String queue, long[] seqs, Progress progress) {
    return dispatch(queue, List.of(), seqs, progress);
  }

  /** The same, after the batches that the caller stored at these times. */
  Sent dispatch(String queue, List<Long> batches, long[] seqs, Progress progress) {
    Sent sent = new Sent(progress);
    Deque<Pass> out = new ArrayDeque<>();
    try {
      for (int i = 0; i < batches.size() && sent.trouble() == null; i++) {
        startOwn(queue, Dispatches.batch(queue, batches.get(i)), out, sent);
      }
      for (int next = 0; next < seqs.length && sent.trouble() == null; ) {
        List<Long> offered =
            Arrays.stream(seqs, next, Math.min(seqs.length, next + Dispatches.BATCH))
                .boxed()
                .toList();
        Pass pass = startOwn(queue, Dispatches.own(queue, offered), out, sent);
        // A lease of large payloads takes only the first of those that it is offered.
        next +=
            pass.bytes() < Dispatches.BATCH_BYTES
                ? offered.size()
                : 1 + offered.indexOf(pass.leased.get(pass.leased.size() - 1).seq());
      }
    } catch (ServerFailure e) {
      sent.failed(e);
    }
    out.forEach(pass -> sent.await(pass.ended));
    return sent;
  }

  private Pass startOwn(String queue, Dispatches.Lease lease, Deque<Pass> out, Sent sent) {
    checkReady();
    Pass pass = start(new Pass(queue, List.of()), lease);
    out.add(pass);
    while (out.size() >= (pass.bytes() < Dispatches.BATCH_BYTES ? PASSES_OUT : 1)) {
      sent.await(out.remove().ended);
    }
    return pass;
  }

  /** Fails if the broker is away or blocks publishers. Nothing is leased then. */
  void checkReady() {
    broker.publisher().checkReady();
    if (!route.isRunning()) {
      throw ServerFailure.outage("Waybill is starting or stopping", null);
    }
  }

  /** Publishes the jobs of a lease that the caller has taken, and records their outcomes. */
  CompletableFuture<List<Published>> send(String queue, List<Dispatch> leased) {
    return start(new Pass(queue, leased), null).ended;
  }

  /**
   * Starts a pass for each queue that has jobs due, and says how long until there may be more. It
   * waits for no confirm, so a slow queue holds up no other.
   */
  public Duration runOnce() {
    turnsPutOff.clear();
    List<Pass> ended = background.stream().filter(pass -> pass.ended.isDone()).toList();
    background.removeAll(ended);
    for (Pass pass : ended) {
      List<Published> published = Blocking.join(pass.ended);
      boolean full =
          published.size() == Dispatches.BATCH
              && published.stream()
                  .allMatch(each -> each.outcome() instanceof PublishOutcome.Confirmed);
      if (full) {
        flowing.add(pass.queue);
      } else {
        flowing.remove(pass.queue);
      }
    }
    if (!route.isRunning()) {
      return OTHERS_AT_WORK;
    } else if (failedLastTime && !canPublish()) {
      return IDLE;
    }
    Duration sinceNotice = Duration.ofNanos(System.nanoTime() - noticeNanos);
    List<Duration> rests = new ArrayList<>(List.of(IDLE, sinceNotice.plus(SOON)));
    for (Due due : dispatches.nextDue()) {
      Duration in =
          due.work() == Work.TURNS
              ? Collections.max(List.of(due.in(), turns.until(due.queue())))
              : due.in();
      if (in.compareTo(Duration.ZERO) > 0) {
        rests.add(in);
      } else if (passesOut(due) < (flowing.contains(due.queue()) ? PASSES_OUT : 1)
          && canPublish()) {
        rests.add(startInBackground(due));
        continue;
      }
      if (due.work() == Work.TURNS) {
        turnsPutOff.add(due.queue());
      }
    }
    return Collections.min(rests);
  }

  private long passesOut(Due due) {
    return background.stream()
        .filter(
            pass -> pass.queue.equals(due.queue()) && pass.givesTurns == (due.work() == Work.TURNS))
        .count();
  }

  private Duration startInBackground(Due due) {
    boolean small = background.stream().mapToLong(Pass::bytes).sum() >= BYTES_OUT;
    if (small && due.work() == Work.BATCH) {
      return OTHERS_AT_WORK;
    }
    Pass pass = start(new Pass(due.queue(), List.of()), due.lease(small));
    pass.givesTurns = due.work() == Work.TURNS;
    background.add(pass);
    if (!pass.leased.isEmpty()) {
      var unused = pass.ended.whenComplete((published, failure) -> wake());
    }
    if (pass.leased.size() == Dispatches.BATCH) {
      return Duration.ZERO;
    } else if (pass.givesTurns) {
      turns.given(due);
      // A full window is looked at again when a job ends.
      return small ? OTHERS_AT_WORK : IDLE;
    }
    return OTHERS_AT_WORK;
  }

  private boolean canPublish() {
    try {
      checkReady();
      publishing.ended();
      failedLastTime = false;
    } catch (ServerFailure e) {
      if (!failedLastTime) {
        failingSinceNanos = System.nanoTime();
      }
      // By then, a broker that is away altogether has been reported as that.
      if (System.nanoTime() - failingSinceNanos > UNTIL_REPORTED.toNanos()
          && broker.outage().cause().isEmpty()) {
        publishing.began(String.valueOf(e.getMessage()));
      }
      failedLastTime = true;
    }
    return !failedLastTime;
  }

  /** Leases on the calling thread, and leaves the confirms and the outcomes to others. */
  private Pass start(Pass pass, Dispatches.@Nullable Lease lease) {
    Exchange exchange = new DefaultExchange(context);
    exchange.setProperty(PASS, pass);
    if (lease != null) {
      exchange.getMessage().setBody(lease.sql().text());
      JdbcSteps.bind(exchange, lease.parameters());
    }
    route.send(
        exchange,
        failure -> {
          if (failure == null) {
            pass.ended.complete(pass.published);
          } else {
            pass.ended.completeExceptionally(explain(failure));
          }
        });
    return pass;
  }

  private RuntimeException explain(Exception failure) {
    if (SqlErrors.find(failure).isPresent()) {
      return ledger.explain(failure);
    }
    return route.isRunning()
        ? new IllegalStateException(failure)
        : ServerFailure.outage("Waybill has stopped", failure);
  }

  /** Every publish is sent before the first confirm is awaited. */
  private CompletableFuture<?> publishAll(Exchange exchange) {
    Pass pass = pass(exchange);
    List<CompletableFuture<Published>> sent =
        pass.leased.stream().map(job -> publish(pass.queue, job)).toList();
    return CompletableFuture.allOf(sent.toArray(CompletableFuture<?>[]::new))
        .thenRunAsync(
            () -> {
              pass.published = sent.stream().map(CompletableFuture::join).toList();
              pass.published.forEach(each -> report(pass.queue, each));
              JdbcSteps.bind(exchange, Dispatches.outcomes(pass.queue, pass.published));
            },
            recorders);
  }

  private CompletableFuture<Published> publish(String queue, Dispatch job) {
    Publication publication =
        Publication.ofJob(queue, job.id(), job.number(), job.priority(), job.ttl(), job.payload());
    return publishRoute
        .publish(publication)
        .thenApply(
            outcome -> new Published(job, publication.channel(), publication.tag(), outcome));
  }

  private void report(String queue, Published published) {
    observer.accept(queue, published.outcome());
    if (published.outcome() instanceof PublishOutcome.TooLarge refusal) {
      LOG.warn(
          "queue={} job={} is dead: {}",
          queue,
          Texts.oneLine(published.dispatch().id()),
          refusal.error());
    }
  }

  private static Pass pass(Exchange exchange) {
    return exchange.getProperty(PASS, Pass.class);
  }
}
