package io.waybill.consume;

import io.waybill.broker.Broker;
import io.waybill.broker.connection.Topology;
import io.waybill.broker.consume.Subscription;
import io.waybill.job.Claim;
import io.waybill.job.worker.WorkerOptions;
import io.waybill.ledger.claim.Dispositions;
import io.waybill.ledger.claim.StoredQueue;
import io.waybill.ledger.db.Schema;
import io.waybill.ledger.queues.QueueOptions;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.waits.LostSteps;
import io.waybill.ledger.workers.Presence;
import io.waybill.runtime.BundleRoutes;
import io.waybill.runtime.Loop;
import io.waybill.runtime.Outage;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.Route;
import org.apache.camel.support.DefaultConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One queue in one process. While a user's route is there to take its jobs, it keeps the queue
 * registered, declared and consumed. Its worker and dead-letter routes outlive the user's.
 */
public final class QueueConsumer {
  private static final Logger LOG = LoggerFactory.getLogger(QueueConsumer.class);
  private static final Duration TICK = Duration.ofMillis(500);
  private static final Duration UNTIL_ROUTES_START = Duration.ofMillis(20);

  /** The letters' prefetch for a remote queue, whose own prefetch comes and goes. */
  private static final int LETTERS_AT_ONCE = 256;

  private final CamelContext context;
  private final WorkerParts worker;
  private final Schema schema;
  private final Broker broker;
  private final String queue;
  private final StoredQueue jobs;
  private final Subscription work;
  private final Subscription letters;
  private final Outage queueOutage;
  private final Outage stuck;
  private final AtomicBoolean stranded = new AtomicBoolean();
  private volatile WorkerOptions expected;
  private volatile @Nullable Running running;
  private volatile @Nullable Route lastStarted;
  private volatile boolean declared;

  /** How far one start of the user's route has got. */
  private static final class Running {
    final Runner runner;
    final Loop loop;
    volatile boolean startSucceeded;
    volatile boolean brokerAgrees;
    boolean registered;
    volatile boolean lostStepsTold;
    volatile boolean described;
    volatile boolean mustRestore;

    Running(Runner runner, Outage outage, Function<Running, Duration> runOnce) {
      this.runner = runner;
      this.loop =
          new Loop("consumer-" + runner.options().queue(), outage, () -> runOnce.apply(this));
    }
  }

  public QueueConsumer(
      CamelContext context,
      WorkerParts worker,
      Schema schema,
      Broker broker,
      WorkerOptions options) {
    this.context = context;
    this.worker = worker;
    this.schema = schema;
    this.broker = broker;
    expected = options;
    queue = options.queue();
    jobs =
        new StoredQueue(worker.ledger(), queue, worker.id(), worker.receipts(), worker.formats());
    work = broker.subscription(context, queue);
    letters = broker.subscription(context, Topology.deadLetterQueue(queue));
    queueOutage = new Outage("queue " + queue);
    stuck = new Outage("a free slot in queue " + queue);
    worker.ledger().halt().then(this::wake);
  }

  /** A user's route for this queue is being made, and may start later. */
  public void expect(WorkerOptions options) {
    if (running == null) {
      expected = options;
    }
  }

  public WorkerOptions options() {
    return current().map(now -> now.runner.options()).orElse(expected);
  }

  /** Gives a running queue other options, but keeps its size. Running jobs go on. */
  public synchronized void change(WorkerOptions chosen) {
    Running now = Objects.requireNonNull(running);
    unlessAway(() -> declare(now, chosen));
    now.runner.limiter().follow(old -> chosen.sized(old.concurrency(), old.prefetch()));
    now.runner.limiter().start();
    synchronized (now) {
      now.described = false;
    }
    unlessAway(() -> register(now));
  }

  /** Does not block. */
  public void resize(int concurrency, int prefetch) {
    limiter().ifPresent(own -> own.follow(old -> old.sized(concurrency, prefetch)));
    wake();
  }

  /**
   * Adds the worker and dead-letter routes. Once the user's route runs, its start has succeeded.
   */
  public void addRoutes() throws Exception {
    WorkerOptions options = options();
    new WorkerSteps(worker, jobs, this::pin, () -> stranded.set(true)).addRoute(context, options);
    if (options.declare()) {
      BundleRoutes.add(
          context,
          "waybill-dead-letters-" + queue,
          new DeadLetterRoute(worker, letters, this::options)::define);
    }
    Running now = running;
    if (now != null) {
      now.startSucceeded = true;
      unlessAway(() -> register(now));
    }
  }

  /** Fails for a mistake that waiting would not mend; for a server that is away, it waits. */
  public synchronized void start(DefaultConsumer userRoute, WorkerOptions chosen) throws Exception {
    if (running != null) {
      throw new BadInput("two routes consume waybill:" + queue + "; a process can have only one");
    }
    expected = chosen;
    declared = false;
    Running now =
        new Running(Runner.of(userRoute, chosen, worker, jobs), queueOutage, this::runOnce);
    unlessAway(schema::ensure);
    unlessAway(() -> declare(now, chosen));
    unlessAway(() -> register(now));
    running = now;
    lastStarted = userRoute.getRoute();
    now.runner.limiter().start();
    now.loop.start();
  }

  /** No new claims. What is running finishes and is settled. */
  public void drain() {
    limiter().ifPresent(StartLimiter::close);
  }

  /** Hands back whatever has not finished, and closes the consumers. */
  public synchronized void stop() {
    Running now = running;
    if (now != null) {
      drain();
      now.loop.stop();
      handBack(now.runner.stop());
      running = null;
      work.close();
      letters.close();
    }
  }

  public boolean isRunning() {
    return running != null;
  }

  /** Whether the route runs, and its options have replaced those of earlier workers. */
  public boolean isDescribed() {
    return current().filter(now -> now.described).isPresent();
  }

  public long adopted() {
    return jobs.adopted();
  }

  public int jobsInFlight() {
    return limiter().map(StartLimiter::active).orElse(0);
  }

  /** Interrupts the attempts that have overrun their timeout. */
  public void enforceTimeouts() {
    current().ifPresent(now -> now.runner.threads().sweep());
  }

  /** A heartbeat has succeeded. */
  public void heard(Presence.Answer answer) {
    Running now = running;
    if (now != null) {
      setPaused(now, answer.paused().contains(queue));
      now.mustRestore = answer.toRestore().contains(queue);
    }
    if (!work.isOpen() || answer.toRestore().contains(queue)) {
      wake();
    }
  }

  public void declareAgain() {
    declared = false;
  }

  /** Why the queue should be consumed here and is not. A pause is no trouble. */
  public Optional<String> trouble() {
    StartLimiter limiter = limiter().orElse(null);
    if (limiter == null) {
      // A route that was removed, or has never been started, is not missed.
      return Optional.ofNullable(lastStarted)
          .filter(route -> route.equals(context.getRoute(route.getId())))
          .map(route -> "its route " + route.getId() + " is stopped");
    }
    return worker
        .ledger()
        .halt()
        .cause()
        .map(why -> "the worker has halted: " + why)
        .or(
            () ->
                broker
                    .outage()
                    .cause()
                    .filter(why -> !work.isOpen())
                    .map(why -> Presence.NO_BROKER + why))
        .or(queueOutage::cause)
        .or(stuck::cause)
        .or(limiter::trouble)
        .or(
            () ->
                Optional.of("it has no consumer")
                    .filter(none -> !limiter.isLimited() && !work.isOpen()));
  }

  public Optional<Presence.QueueReport> report() {
    return current()
        .map(
            now ->
                new Presence.QueueReport(
                    queue,
                    now.runner.options().prefetch(),
                    now.runner.limiter().waiting(),
                    trouble().orElse(""),
                    now.runner.route().waitingSteps()));
  }

  private Duration runOnce(Running now) {
    StartLimiter limiter = now.runner.limiter();
    if (worker.ledger().halt().cause().isPresent()) {
      limiter.abandon();
      work.close();
      letters.close();
      return untilTick();
    }
    // With every thread lost to a step that ignores interrupts, other workers get the jobs.
    if (limiter.isAllStuck()) {
      stuck.began("every thread is in a step that overran its timeout and has not returned");
    } else {
      stuck.ended();
    }
    boolean slowStop = limiter.isStoppingSlowly();
    if (slowStop) {
      work.cancel();
    }
    boolean working = limiter.review(/* giveUpWaiting= */ slowStop);
    if (stranded.getAndSet(false) || (!working && work.isOpen() && limiter.active() == 0)) {
      work.close();
    }
    boolean ledgerIsThere = tryServer(worker.ledger().outage(), () -> register(now));
    if (ledgerIsThere && !now.lostStepsTold) {
      now.lostStepsTold = true;
      tellLostSteps(now);
    }
    if (!tryServer(broker.outage(), broker::connect) || !ledgerIsThere) {
      return untilTick();
    } else if (!work.isAttached()) {
      return UNTIL_ROUTES_START;
    }
    WorkerOptions options = now.runner.options();
    boolean openWork = working && options.prefetch() > 0 && !work.isOpen();
    // A stop takes the letters' route away, and a failure to open it would pass for an outage.
    boolean openLetters =
        options.declare() && !limiter.isClosed() && letters.isAttached() && !letters.isOpen();
    if (openWork || openLetters || !declared) {
      declare(now, options);
    }
    if (openWork) {
      work.open(options.prefetch());
      LOG.info("queue={} is being consumed", queue);
    } else if (working && options.prefetch() > 0) {
      work.resize(options.prefetch());
    }
    if (openLetters) {
      letters.open(options.remote() ? LETTERS_AT_ONCE : options.prefetch());
    }
    return untilTick();
  }

  /** Warns of parked jobs whose step the route lacks, before the first of them can die here. */
  private void tellLostSteps(Running now) {
    try {
      for (LostSteps.Count lost :
          new LostSteps(worker.ledger()).count(queue, now.runner.route().waitingSteps())) {
        LOG.warn("queue={}: {}; {}", queue, lost.describe(), LostSteps.Count.ADVICE);
      }
    } catch (ServerFailure e) {
      LOG.warn("queue={}: its parked jobs' steps were not checked: {}", queue, e.getMessage());
    }
  }

  /** All queues tick together, so that an idle worker wakes its threads once for all of them. */
  private static Duration untilTick() {
    return TICK.minusNanos(Math.floorMod(System.nanoTime(), TICK.toNanos()));
  }

  /** A start that fails must not change what earlier workers said of the queue. */
  private void register(Running now) {
    synchronized (now) {
      WorkerOptions options = now.runner.options();
      boolean settled = now.startSucceeded && now.brokerAgrees;
      if (!now.registered || (settled && !now.described)) {
        schema.ensure();
        setPaused(now, new Queues(worker.ledger()).register(options));
        now.registered = true;
        if (settled) {
          new QueueOptions(worker.ledger(), worker.id()).set(options);
          now.described = true;
        }
      } else if (now.described && now.mustRestore) {
        now.mustRestore = false;
        new QueueOptions(worker.ledger(), worker.id()).restore(options);
        LOG.info("queue={} follows this worker's options again", queue);
      }
    }
  }

  private void declare(Running now, WorkerOptions options) {
    declared = true;
    try {
      if (options.declare()) {
        broker.topology().declare(queue, options.ttl());
      } else {
        broker.topology().bindExisting(queue);
      }
      now.brokerAgrees = true;
    } catch (ServerFailure e) {
      declared = false;
      throw e;
    }
  }

  private static void setPaused(Running now, boolean paused) {
    if (now.runner.limiter().setPaused(paused)) {
      now.loop.wake();
    }
  }

  private @Nullable Arrival pin(Exchange exchange) {
    Running now = running;
    return now == null ? null : new Arrival(now.runner, work.pin(exchange));
  }

  private void handBack(List<Claim> unfinished) {
    if (unfinished.isEmpty()) {
      return;
    }
    String jobs = Texts.count(unfinished.size(), "job");
    try {
      new Dispositions(worker.ledger(), worker.id()).release(unfinished);
      LOG.warn("queue={} {} outlasted the stop, and will run again", queue, jobs);
    } catch (ServerFailure e) {
      LOG.warn(
          "queue={} could not hand back {}; the claims are left to lapse: {}",
          queue,
          jobs,
          e.getMessage());
    }
  }

  private void wake() {
    current().ifPresent(now -> now.loop.wake());
  }

  private Optional<Running> current() {
    return Optional.ofNullable(running);
  }

  private Optional<StartLimiter> limiter() {
    return current().map(now -> now.runner.limiter());
  }

  private static void unlessAway(Runnable step) {
    try {
      step.run();
    } catch (ServerFailure e) {
      if (!e.isOutage()) {
        throw e;
      }
    }
  }

  private static boolean tryServer(Outage outage, Runnable step) {
    try {
      step.run();
      outage.ended();
      return true;
    } catch (ServerFailure e) {
      outage.began(String.valueOf(e.getMessage()));
      return false;
    }
  }
}
