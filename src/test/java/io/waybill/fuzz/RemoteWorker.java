package io.waybill.fuzz;

import io.waybill.function.Functions;
import io.waybill.function.remote.RemoteFunctions;
import io.waybill.function.remote.RemoteQueues;
import io.waybill.ledger.checkpoints.CheckpointLedger;
import io.waybill.runtime.Outage;
import io.waybill.runtime.Proxies;
import io.waybill.runtime.Threads;
import io.waybill.testkit.Outcome;
import io.waybill.testkit.WaybillTestSupport;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.camel.CamelContext;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.mock.MockEndpoint;
import org.apache.camel.model.ModelCamelContext;

/** The real worker route and the real end of the protocol, on the test kit's ledger in memory. */
final class RemoteWorker implements AutoCloseable {
  /** Whatever has ended a thread, which a worker would only have printed. */
  final List<Throwable> uncaught = new CopyOnWriteArrayList<>();

  final RemoteFunctions functions;

  private final Thread.UncaughtExceptionHandler usual = Thread.getDefaultUncaughtExceptionHandler();
  private final ExecutorService broker = Executors.newSingleThreadExecutor(Threads.named("fuzz"));
  private final Kit kit = new Kit();

  private static final class Kit extends WaybillTestSupport {
    CamelContext start(RemoteFunctions functions) throws Exception {
      context = (ModelCamelContext) createCamelContext();
      RouteBuilder.addRoutes(
          context,
          routes -> {
            routes
                .from("waybill:work")
                .to(Functions.function("work", CheckpointLedger.Value.class, functions));
            routes.from("waybill:parts").stop();
          });
      context.start();
      return context;
    }

    Outcome deliver(String id) {
      return queue("work").deliver(id, "7");
    }
  }

  /** The route is there already, and takes a job only when it is given one. */
  private static final class FixedQueues implements RemoteQueues {
    @Override
    public void open(String queue, Map<String, String> options) {}

    @Override
    public void resize(String queue, int slots, int others) {}

    @Override
    public boolean close(String queue) {
      return true;
    }
  }

  private final CamelContext context;

  RemoteWorker() throws Exception {
    CheckpointLedger forLateOutputs =
        Proxies.of(
            CheckpointLedger.class,
            (proxy, save, arguments) ->
                CompletableFuture.completedFuture(CheckpointLedger.Saved.LATE));
    functions =
        new RemoteFunctions(
            new FixedQueues(), forLateOutputs, new Outage("the database"), Duration.ofHours(1));
    context = kit.start(functions);
    Thread.setDefaultUncaughtExceptionHandler((thread, thrown) -> uncaught.add(thrown));
  }

  CompletableFuture<Outcome> deliver(String id) {
    MockEndpoint.resetMocks(context);
    return CompletableFuture.supplyAsync(() -> kit.deliver(id), broker);
  }

  @Override
  public void close() {
    Thread.setDefaultUncaughtExceptionHandler(usual);
    functions.close();
    broker.shutdownNow();
    context.stop();
  }
}
