package io.waybill.consume;

import io.waybill.broker.consume.Delivery;
import io.waybill.job.worker.WorkerOptions;
import io.waybill.ledger.claim.QueueLedger;
import io.waybill.runtime.BundleRoutes;
import io.waybill.runtime.text.Durations;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.camel.AsyncProcessor;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.support.DefaultConsumer;
import org.apache.camel.support.DefaultExchange;
import org.jspecify.annotations.Nullable;

/**
 * {@code from("waybill:QUEUE")} for the route test kit: the real worker route and its steps, fed by
 * a caller in place of the broker, and with no background service.
 */
public final class OfflineConsumer extends DefaultConsumer {
  private static final long TIMEOUT_SWEEP_MILLIS = 10;

  private final CamelContext context;
  private final WorkerOptions options;
  private final WorkerParts worker;
  private final QueueLedger jobs;
  private volatile @Nullable Runner runner;

  public OfflineConsumer(
      Endpoint endpoint,
      Processor userRoute,
      WorkerOptions options,
      WorkerParts worker,
      QueueLedger jobs) {
    super(endpoint, userRoute);
    this.context = endpoint.getCamelContext();
    this.options = options;
    this.worker = worker;
    this.jobs = jobs;
    worker.claims().keptAliveUntil(System.nanoTime() + Durations.LONGEST.toNanos());
  }

  /** Returns when the worker route has finished with {@code delivery}. */
  public void deliver(Delivery delivery) throws Exception {
    Runner started = Objects.requireNonNull(runner, "the route is not running");
    // A limiter of its own, so that neither the rate nor what an earlier job met holds it up.
    StartLimiter limiter = new StartLimiter(options, worker, () -> 0);
    Exchange exchange = new DefaultExchange(context);
    exchange
        .getMessage()
        .setBody(
            new Arrival(
                new Runner(limiter, started.threads(), started.route(), started.onCommit()),
                delivery));
    CompletableFuture<Exchange> finished = workerRoute().processAsync(exchange);
    while (!finished.isDone()) {
      try {
        finished.get(TIMEOUT_SWEEP_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException stillRunning) {
        started.threads().sweep();
      }
    }
  }

  @Override
  protected void doStart() throws Exception {
    super.doStart();
    runner = Runner.of(this, options, worker, jobs);
  }

  @Override
  protected void doStop() throws Exception {
    Runner ending = runner;
    runner = null;
    if (ending != null) {
      ending.stop();
    }
    super.doStop();
  }

  private synchronized AsyncProcessor workerRoute() throws Exception {
    String id = BundleRoutes.workerId(options.queue());
    if (context.getRoute(id) == null) {
      BundleRoutes.template(context).getRoute().getInput().setUri("direct:" + id);
      new WorkerSteps(worker, jobs, exchange -> (Arrival) exchange.getMessage().getBody(), () -> {})
          .addRoute(context, options);
    }
    return (AsyncProcessor) context.getRoute(id).getProcessor();
  }
}
