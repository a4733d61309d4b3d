package io.waybill.worker;

import io.waybill.consume.QueueConsumer;
import io.waybill.function.FunctionComponent;
import io.waybill.function.remote.RemoteFunctions;
import io.waybill.function.remote.RemoteQueues;
import io.waybill.job.worker.WorkerOptions;
import io.waybill.ledger.checkpoints.StoredCheckpoints;
import io.waybill.ledger.queues.Queues;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Choices;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.camel.CamelContext;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.builder.RouteBuilder;

/** Gives each queue of remote functions an ordinary route, for as long as one is connected. */
public final class RemoteRoutes implements RemoteQueues {
  private static final String FUNCTION = "(remote)";

  private record Open(QueueConsumer consumer, Map<String, String> options) {}

  private final CamelContext context;
  private final Map<String, Open> open = new ConcurrentHashMap<>();

  private RemoteRoutes(CamelContext context) {
    this.context = context;
  }

  /** For a context that has started. */
  public static RemoteFunctions install(CamelContext context) {
    Node node = Node.of(context);
    RemoteFunctions functions =
        new RemoteFunctions(
            new RemoteRoutes(context),
            new StoredCheckpoints(node.ledger(), node.worker().parts.id()),
            node.ledger().outage(),
            node.lapse());
    context.getComponent("waybill-function", FunctionComponent.class).add(FUNCTION, functions);
    return functions;
  }

  @Override
  public void open(String queue, Map<String, String> options) {
    Open before = open.get(queue);
    if (before != null && before.options().equals(options)) {
      return;
    }
    WaybillEndpoint endpoint = endpoint(queue, options);
    WorkerOptions checked = endpoint.options();
    Worker worker = Node.of(context).worker();
    if (before != null) {
      before.consumer().change(checked);
    } else if (worker.existingConsumer(queue).filter(own -> !own.options().remote()).isPresent()) {
      throw Queues.belongsToOthers(queue, /* remote= */ false);
    } else {
      worker.schema.ensure();
      var unused = new Queues(worker.ledger).register(checked);
      add(queue, endpoint);
    }
    if (checked.schedule() != null) {
      worker.startScheduler();
    }
    open.put(queue, new Open(worker.consumer(checked), options));
  }

  @Override
  public void resize(String queue, int slots, int others) {
    Open own = open.get(queue);
    if (own != null) {
      int taken = Math.min(slots, WaybillEndpoint.MAX_CONCURRENCY);
      own.consumer().resize(taken + others, 2 * taken);
    }
  }

  @Override
  public boolean close(String queue) {
    Open own = open.get(queue);
    if (own != null && own.consumer().jobsInFlight() == 0) {
      open.remove(queue);
      remove(queue);
    }
    return !open.containsKey(queue);
  }

  private void add(String queue, WaybillEndpoint endpoint) {
    try {
      RouteBuilder.addRoutes(
          context,
          routes ->
              routes.from(endpoint).routeId(routeId(queue)).to("waybill-function:" + FUNCTION));
    } catch (Exception e) {
      remove(queue);
      throw RuntimeCamelException.wrapRuntimeException(e);
    }
  }

  private void remove(String queue) {
    try {
      context.getRouteController().stopRoute(routeId(queue));
      context.removeRoute(routeId(queue));
    } catch (Exception e) {
      throw RuntimeCamelException.wrapRuntimeException(e);
    }
  }

  /** By its setters, since in a URI Camel would fill in placeholders and read files. */
  private WaybillEndpoint endpoint(String queue, Map<String, String> options) {
    WaybillEndpoint endpoint =
        new WaybillEndpoint(
            "waybill://" + queue + "?remote",
            context.getComponent("waybill", WaybillComponent.class),
            queue);
    endpoint.markRemote();
    options.forEach(
        (name, value) -> {
          switch (name) {
            case "maxAttempts" -> endpoint.setMaxAttempts(number(name, value));
            case "backoff" -> endpoint.setBackoff(value);
            case "maxBackoff" -> endpoint.setMaxBackoff(value);
            case "timeout" -> endpoint.setTimeout(value);
            case "ttl" -> endpoint.setTtl(value);
            case "rate" -> endpoint.setRate(value);
            case "accept" -> endpoint.setAccept(value);
            case "tenantConcurrency" -> endpoint.setTenantConcurrency(number(name, value));
            case "ordered" -> endpoint.setOrdered(Choices.parse(name, value, List.of(true, false)));
            case "cron" -> endpoint.setCron(value);
            case "zone" -> endpoint.setZone(value);
            case "keepSteps" ->
                endpoint.setKeepSteps(Choices.parse(name, value, List.of(true, false)));
            case "onDead" -> endpoint.setOnDead(value);
            default -> throw new BadInput("a remote function has no option '" + name + "'");
          }
        });
    return endpoint;
  }

  private static int number(String name, String value) {
    if (!value.matches("\\d{1,9}")) {
      throw new BadInput(name + " is '" + value + "'; write a whole number");
    }
    return Integer.parseInt(value);
  }

  private static String routeId(String queue) {
    return "waybill-remote-" + queue;
  }
}
