package io.waybill.worker;

import io.waybill.consume.QueueConsumer;
import io.waybill.job.worker.WorkerOptions;
import java.util.List;
import org.apache.camel.Processor;
import org.apache.camel.ShutdownRunningTask;
import org.apache.camel.spi.ShutdownAware;
import org.apache.camel.support.DefaultConsumer;

/** {@code from("waybill:QUEUE")}: ties the queue's worker to the life of the user's route. */
public final class WaybillConsumer extends DefaultConsumer implements ShutdownAware {
  private final WaybillComponent component;
  private final Node node;
  private final WorkerOptions options;
  private final QueueConsumer consumer;
  private boolean working;

  WaybillConsumer(WaybillEndpoint endpoint, Processor processor, Node node, WorkerOptions options) {
    super(endpoint, processor);
    this.component = (WaybillComponent) endpoint.getComponent();
    this.node = node;
    this.options = options;
    this.consumer = node.worker().consumer(options);
    consumer.expect(options);
  }

  @Override
  protected void doStart() throws Exception {
    super.doStart();

    consumer.start(this, options);
    working = true;
    node.worker().startServices();
    if (options.schedule() != null) {
      node.worker().startScheduler();
    }
    component.holdExit();
    node.addRoutesIfRunning();
  }

  @Override
  public boolean deferShutdown(ShutdownRunningTask task) {
    consumer.drain();
    return true;
  }

  @Override
  public int getPendingExchangesSize() {
    return consumer.jobsInFlight();
  }

  @Override
  public void prepareShutdown(boolean suspendOnly, boolean forced) {}

  @Override
  protected void doStop() throws Exception {
    // A second route for the same queue fails to start, and must not stop the first.
    if (working) {
      working = false;
      // When this route alone is stopped, Camel comes here at its timeout with jobs still running.
      component.drain(List.of(consumer));
      consumer.stop();
    }
    super.doStop();
  }
}
