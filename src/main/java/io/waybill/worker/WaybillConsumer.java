package io.waybill.worker;

import io.waybill.attempt.CommitSteps;
import io.waybill.consume.QueueWorker;
import io.waybill.consume.WorkerOptions;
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
  private final QueueWorker worker;
  private boolean working;

  WaybillConsumer(WaybillEndpoint endpoint, Processor processor, Node node, WorkerOptions options) {
    super(endpoint, processor);
    this.component = (WaybillComponent) endpoint.getComponent();
    this.node = node;
    this.options = options;
    this.worker = node.worker(options.queue());
    worker.expect(options);
  }

  @Override
  protected void doStart() throws Exception {
    super.doStart();
    if (options.onCommit() != null) {
      CommitSteps.refuseModels(node.context(), options.onCommit());
    }
    worker.start(this, options);
    working = true;
    component.holdExit();
    node.addRoutesIfRunning();
  }

  @Override
  public boolean deferShutdown(ShutdownRunningTask task) {
    worker.drain();
    return true;
  }

  @Override
  public int getPendingExchangesSize() {
    return worker.jobsInFlight();
  }

  @Override
  public void prepareShutdown(boolean suspendOnly, boolean forced) {}

  @Override
  protected void doStop() throws Exception {
    // A second route for the same queue fails to start, and must not stop the first.
    if (working) {
      working = false;
      // When this route alone is stopped, Camel comes here at its timeout with jobs still running.
      component.drain(List.of(worker));
      worker.stop();
    }
    super.doStop();
  }
}
