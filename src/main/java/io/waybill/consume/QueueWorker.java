package io.waybill.consume;

import io.waybill.broker.connection.Topology;
import io.waybill.broker.consume.Subscription;
import io.waybill.ledger.jobs.Claims;
import io.waybill.ledger.jobs.Dispositions;
import io.waybill.ledger.jobs.LedgerClaims;
import io.waybill.ledger.jobs.Presence.QueueReport;
import io.waybill.runtime.Loop;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import io.waybill.worker.BundleRoutes;
import io.waybill.worker.Node;
import io.waybill.worker.WaybillConsumer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.camel.Exchange;
import org.apache.camel.Route;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One queue in one process: its worker and dead-letter routes, and the user's route they feed. */
public final class QueueWorker implements WorkerSteps.Owner {
  private static final Logger LOG = LoggerFactory.getLogger(QueueWorker.class);
  private static final Duration TIMEOUT_SWEEP = Duration.ofMillis(100);

  private record Running(Shift shift, Supervisor supervisor, Loop timeouts) {}

  private final Node node;
  private final String queue;
  private final Claims claims;
  private final Dispositions dispositions;
  private final Subscription work;
  private final Subscription letters;
  private volatile @Nullable WorkerOptions options;
  private volatile @Nullable Running running;
  private volatile @Nullable Route lastStarted;

  public QueueWorker(Node node, String queue) {
    this.node = node;
    this.queue = queue;
    claims = new LedgerClaims(node.ledger(), queue, node.id(), node.receipts());
    dispositions = new Dispositions(node.ledger(), node.id());
    work = node.broker().subscription(node.context(), queue);
    letters = node.broker().subscription(node.context(), Topology.deadLetterQueue(queue));
  }

  public String queue() {
    return queue;
  }

  /** A user's route for this queue is being made, and may start later. */
  public void expect(WorkerOptions expected) {
    if (running == null) {
      options = expected;
    }
  }

  public WorkerOptions options() {
    return Objects.requireNonNull(options);
  }

  public void addRoutes() throws Exception {
    new WorkerSteps(this, node.ledger(), claims, dispositions)
        .bind(node.context().getRegistry(), queue);
    BundleRoutes.addWorker(node.context(), queue, options().prefetch());
    if (options().declare()) {
      BundleRoutes.add(
          node.context(),
          "waybill-dead-letters-" + queue,
          new DeadLetterRoute(node, queue, letters, this::options));
    }
    current().ifPresent(now -> now.supervisor().startSucceeded());
  }

  /** Fails for a mistake that waiting would not mend; for a server that is away, it waits. */
  public synchronized void start(WaybillConsumer consumer, WorkerOptions chosen) throws Exception {
    if (running != null) {
      throw new BadInput("two routes consume waybill:" + queue + "; a process can have only one");
    }
    options = chosen;
    Shift shift = Shift.start(consumer, chosen, claims, node, dispositions);
    Supervisor supervisor = new Supervisor(node, shift, work, letters);
    supervisor.prepare();
    Loop timeouts =
        new Loop(
            "timeouts-" + queue,
            node.ledger().outage(),
            () -> {
              shift.threads().sweep();
              return TIMEOUT_SWEEP;
            });
    running = new Running(shift, supervisor, timeouts);
    lastStarted = consumer.getRoute();
    node.startBackground();
    timeouts.start();
    supervisor.start();
  }

  /** No new claims. What is running finishes and is settled. */
  public void drain() {
    current().ifPresent(now -> now.shift().slots().close());
  }

  public boolean isRunning() {
    return running != null;
  }

  public int jobsInFlight() {
    return current().map(now -> now.shift().slots().active()).orElse(0);
  }

  /** Hands back whatever has not finished, and closes the consumers. */
  public synchronized void stop() {
    Running now = running;
    if (now == null) {
      return;
    }
    drain();
    now.supervisor().stop();
    now.timeouts().stop();
    handBack(now.shift().stop());
    running = null;
    work.close();
    letters.close();
  }

  public void setPaused(boolean paused) {
    current().ifPresent(now -> now.supervisor().setPaused(paused));
  }

  public void wake() {
    current().ifPresent(now -> now.supervisor().wake());
  }

  public void declareAgain() {
    current().ifPresent(now -> now.supervisor().declareAgain());
  }

  public Optional<String> trouble() {
    Running now = running;
    return now == null ? stoppedRoute() : now.supervisor().trouble();
  }

  /** A route that was removed, or has never been started, is not missed. */
  private Optional<String> stoppedRoute() {
    return Optional.ofNullable(lastStarted)
        .filter(route -> route.equals(node.context().getRoute(route.getId())))
        .map(route -> "its route " + route.getId() + " is stopped");
  }

  public Optional<QueueReport> report() {
    return current()
        .map(now -> new QueueReport(queue, now.shift().slots().waiting(), trouble().orElse("")));
  }

  @Override
  public @Nullable Arrival pin(Exchange exchange) {
    Running now = running;
    return now == null ? null : new Arrival(now.shift(), work.pin(exchange));
  }

  @Override
  public void jobIsPending() {
    node.wakeRelay();
  }

  @Override
  public void deliveryIsStranded() {
    current().ifPresent(now -> now.supervisor().reopen());
  }

  private void handBack(List<Arrival> unfinished) {
    if (unfinished.isEmpty()) {
      return;
    }
    try {
      dispositions.release(unfinished.stream().map(Arrival::claim).toList());
      LOG.warn("queue={} {} jobs outlasted the stop, and will run again", queue, unfinished.size());
    } catch (ServerFailure e) {
      LOG.warn(
          "queue={} {} claims are left to lapse: {}", queue, unfinished.size(), e.getMessage());
    }
  }

  private Optional<Running> current() {
    return Optional.ofNullable(running);
  }
}
