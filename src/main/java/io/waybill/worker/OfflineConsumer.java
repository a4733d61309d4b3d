package io.waybill.worker;

import io.waybill.broker.consume.Delivery;
import io.waybill.consume.Arrival;
import io.waybill.consume.Shift;
import io.waybill.consume.WorkerOptions;
import io.waybill.consume.WorkerSteps;
import io.waybill.ledger.jobs.Claims;
import io.waybill.ledger.jobs.Dispositions;
import io.waybill.runtime.text.Durations;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.camel.AsyncProcessor;
import org.apache.camel.CamelContext;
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
  private final Node node;
  private final WorkerOptions options;
  private final Claims claims;
  private final Dispositions dispositions;
  private volatile @Nullable Shift shift;

  public OfflineConsumer(WaybillEndpoint endpoint, Processor userRoute, Claims claims) {
    super(endpoint, userRoute);
    this.context = endpoint.getCamelContext();
    this.node = Node.of(context);
    this.options = endpoint.options();
    this.claims = claims;
    this.dispositions = new Dispositions(node.ledger(), node.id());
  }

  /** Returns when the worker route has finished with {@code delivery}. */
  public void deliver(Delivery delivery) throws Exception {
    Shift current = Objects.requireNonNull(shift, "the route is not running");
    // An earlier job may have held the queue, and no supervisor is here to let it go.
    node.liveClaims().keptAliveUntil(System.nanoTime() + Durations.LONGEST.toNanos());
    current.slots().hold(false);
    Exchange exchange = new DefaultExchange(context);
    exchange.getMessage().setBody(new Arrival(current, delivery));
    CompletableFuture<Exchange> finished = workerRoute().processAsync(exchange);
    while (!finished.isDone()) {
      try {
        finished.get(TIMEOUT_SWEEP_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException stillRunning) {
        current.threads().sweep();
      }
    }
  }

  @Override
  protected void doStart() throws Exception {
    super.doStart();
    shift = Shift.start(this, options, claims, node, dispositions);
  }

  @Override
  protected void doStop() throws Exception {
    Shift ending = shift;
    shift = null;
    if (ending != null) {
      ending.stop();
    }
    super.doStop();
  }

  private synchronized AsyncProcessor workerRoute() throws Exception {
    String id = BundleRoutes.workerId(options.queue());
    if (context.getRoute(id) == null) {
      new WorkerSteps(new Caller(), node.ledger(), claims, dispositions)
          .bind(context.getRegistry(), options.queue());
      BundleRoutes.template(context).getRoute().getInput().setUri("direct:" + id);
      BundleRoutes.addWorker(context, options.queue(), options.prefetch());
    }
    return (AsyncProcessor) context.getRoute(id).getProcessor();
  }

  /** Whoever calls {@link #deliver} is the relay and the broker, and needs no telling. */
  private static final class Caller implements WorkerSteps.Owner {
    @Override
    public Arrival pin(Exchange exchange) {
      return (Arrival) exchange.getMessage().getBody();
    }

    @Override
    public void jobIsPending() {}

    @Override
    public void deliveryIsStranded() {}
  }
}
