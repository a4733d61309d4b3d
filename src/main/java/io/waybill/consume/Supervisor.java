package io.waybill.consume;

import io.waybill.broker.consume.Subscription;
import io.waybill.job.Rate;
import io.waybill.ledger.jobs.Queues;
import io.waybill.runtime.Loop;
import io.waybill.runtime.Outage;
import io.waybill.runtime.ServerFailure;
import io.waybill.worker.Node;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one queue registered, declared and consumed, or closed while it is paused. */
final class Supervisor {
  private static final Logger LOG = LoggerFactory.getLogger(Supervisor.class);
  private static final Duration TICK = Duration.ofMillis(500);
  private static final Duration UNTIL_ROUTES_START = Duration.ofMillis(20);

  private final Node node;
  private final WorkerOptions options;
  private final Slots slots;
  private final Holds holds;
  private final Subscription work;
  private final Subscription letters;
  private final Duration maxWait;
  private final Outage queueOutage;
  private final Outage stuck;
  private final Loop loop;
  private final @Nullable Loop pacer;
  private final AtomicBoolean declared = new AtomicBoolean();
  private final AtomicBoolean stranded = new AtomicBoolean();
  private volatile boolean registered;
  private volatile boolean startSucceeded;
  private volatile boolean described;
  private volatile boolean everDeclared;
  private volatile boolean paused;
  private int openPrefetch;

  Supervisor(Node node, Shift shift, Subscription work, Subscription letters) {
    this.node = node;
    this.options = shift.options();
    this.slots = shift.slots();
    this.holds = shift.holds();
    this.work = work;
    this.letters = letters;
    this.maxWait = node.settings().maxWait();
    this.queueOutage = new Outage("queue " + options.queue());
    this.stuck = new Outage("a free slot in queue " + options.queue());
    this.loop = new Loop("supervisor-" + options.queue(), queueOutage, this::runOnce);
    Rate rate = options.rate();
    this.pacer = rate == null ? null : Pacer.of(node.ledger(), options.queue(), rate, slots);
  }

  /** One try before the route counts as started, so that a wrong password fails the start. */
  void prepare() {
    unlessAway(node::migrate);
    unlessAway(this::declare);
    unlessAway(this::register);
  }

  /** Only now may the queue's description change: a start that fails must change nothing. */
  void startSucceeded() {
    startSucceeded = true;
    unlessAway(this::register);
  }

  void wake() {
    loop.wake();
  }

  void start() {
    node.ledger().halt().then(loop::wake);
    loop.start();
    if (pacer != null) {
      pacer.start();
    }
  }

  void stop() {
    loop.stop();
    if (pacer != null) {
      pacer.stop();
    }
  }

  void setPaused(boolean now) {
    if (paused != now) {
      paused = now;
      holds.setPaused(now);
      LOG.info("queue={} is {}", options.queue(), now ? "paused" : "resumed");
      loop.wake();
    }
  }

  void declareAgain() {
    declared.set(false);
  }

  void reopen() {
    stranded.set(true);
  }

  Optional<String> trouble() {
    return node.ledger()
        .halt()
        .cause()
        .map(why -> "the worker has halted: " + why)
        .or(queueOutage::cause)
        .or(stuck::cause)
        .or(() -> paused ? Optional.empty() : holds.trouble())
        .or(
            () ->
                paused || holds.isHeld() || work.isOpen()
                    ? Optional.empty()
                    : Optional.of("it has no consumer"));
  }

  Duration runOnce() {
    if (node.ledger().halt().cause().isPresent()) {
      slots.close();
      work.close();
      letters.close();
      return TICK;
    }
    int prefetch = holds.prefetch(options.prefetch());
    boolean wanted = node.liveClaims().areKeptAlive() && !paused && hasSlots() && prefetch > 0;
    // Another prefetch takes another consumer, so the queue drains first, as for a pause.
    boolean draining = !wanted || (work.isOpen() && prefetch != openPrefetch);
    slots.hold(draining);
    if (stranded.getAndSet(false) || (draining && slots.active() == 0)) {
      work.close();
    } else if (draining && wanted && holds.isHeld()) {
      // A model's probe is due, and must not wait for a slow job to end.
      slots.letOnePass();
    }
    slots.sweep(maxWait);

    boolean ledgerIsThere = tryServer(node.ledger().outage(), this::register);
    if (!tryServer(node.broker().outage(), node.broker()::connect) || !ledgerIsThere) {
      return TICK;
    }
    if (!work.isAttached()) {
      return UNTIL_ROUTES_START;
    }
    boolean openWork = wanted && !work.isOpen();
    boolean openLetters = options.declare() && letters.isAttached() && !letters.isOpen();
    if (openWork || openLetters || !declared.get()) {
      declare();
    }
    if (openWork) {
      work.setPrefetch(prefetch);
      work.open();
      openPrefetch = prefetch;
      slots.hold(false);
      if (!holds.isHeld()) {
        LOG.info("queue={} is being consumed", options.queue());
      }
    }
    if (openLetters) {
      letters.open();
    }
    return TICK;
  }

  /** With every thread lost to a step that ignores interrupts, other workers get the jobs. */
  private boolean hasSlots() {
    boolean allStuck = slots.isAllStuck();
    if (allStuck) {
      stuck.began("every thread is in a step that overran its timeout and has not returned");
    } else {
      stuck.ended();
    }
    return !allStuck;
  }

  private synchronized void register() {
    boolean settled = startSucceeded && everDeclared;
    if (!registered || (settled && !described)) {
      node.migrate();
      setPaused(
          new Queues(node.ledger())
              .register(
                  options.queue(), options.format(), options.declare(), options.ttl(), settled));
      registered = true;
      described = settled;
    }
  }

  private void declare() {
    declared.set(true);
    try {
      if (options.declare()) {
        node.broker().topology().declare(options.queue(), options.ttl());
      } else {
        node.broker().topology().bindExisting(options.queue());
      }
      everDeclared = true;
    } catch (ServerFailure e) {
      declared.set(false);
      throw e;
    }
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
