package io.waybill.worker;

import io.waybill.camel.RouteHooks;
import io.waybill.consume.Drain;
import io.waybill.consume.QueueConsumer;
import io.waybill.job.Limits;
import io.waybill.runtime.text.BadInput;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.annotations.Component;
import org.apache.camel.support.DefaultComponent;
import org.jspecify.annotations.Nullable;

/** The {@code waybill:} component. It holds what a context's endpoints share. */
@Component("waybill")
public final class WaybillComponent extends DefaultComponent {
  @Metadata(description = "The broker, in place of waybill.amqp.url.", secret = true)
  private @Nullable String amqpUrl;

  @Metadata(description = "The database, in place of waybill.db.url.", secret = true)
  private @Nullable String dbUrl;

  @Metadata(description = "Connections to the database, in place of a URL. Never autowired.")
  private @Nullable DataSource dataSource;

  private volatile @Nullable Node node;
  private volatile @Nullable Drain drain;
  private volatile @Nullable ExitHold exitHold;

  /** The context's component, if it has one yet. */
  static Optional<WaybillComponent> existing(CamelContext context) {
    return context.hasComponent("waybill") instanceof WaybillComponent component
        ? Optional.of(component)
        : Optional.empty();
  }

  /** The context's component, or the bean that will become it. Nothing is created. */
  static Optional<WaybillComponent> find(CamelContext context) {
    return existing(context)
        .or(
            () ->
                Optional.ofNullable(
                    context.getRegistry().lookupByNameAndType("waybill", WaybillComponent.class)));
  }

  public void setAmqpUrl(String amqpUrl) {
    this.amqpUrl = amqpUrl;
  }

  public @Nullable String getAmqpUrl() {
    return amqpUrl;
  }

  public void setDbUrl(String dbUrl) {
    this.dbUrl = dbUrl;
  }

  public @Nullable String getDbUrl() {
    return dbUrl;
  }

  public void setDataSource(DataSource dataSource) {
    this.dataSource = dataSource;
  }

  public @Nullable DataSource getDataSource() {
    return dataSource;
  }

  /**
   * Stops every queue's claims, and waits for the running jobs. Answers false if some outlasted
   * {@code waybill.grace}, and were handed back. A context does this itself when it stops.
   */
  public boolean drain() {
    Node current = node;
    if (current == null) {
      return true;
    }
    Optional.ofNullable(exitHold).ifPresent(ExitHold::stopping);
    current.beginStop();
    return drain(current.consumers());
  }

  /** Replaces {@code waybill.grace}, also for a stop that has begun. */
  public void limitStop(Duration grace) {
    Optional.ofNullable(drain).ifPresent(current -> current.limit(grace));
  }

  boolean drain(Collection<QueueConsumer> consumers) {
    boolean finished =
        consumers.isEmpty() || Objects.requireNonNull(drain).await(consumers, node().ledger());
    if (!finished) {
      consumers.forEach(QueueConsumer::stop);
    }
    return finished;
  }

  /** Not before a queue is consumed: a start that fails earlier would leave the hook behind. */
  synchronized void holdExit() {
    if (exitHold == null) {
      Collection<QueueConsumer> consumers = node().consumers();
      exitHold = new ExitHold(() -> consumers.stream().anyMatch(each -> each.jobsInFlight() > 0));
    }
  }

  Optional<Node> existingNode() {
    return Optional.ofNullable(node);
  }

  synchronized Node node() {
    Node current = node;
    if (current == null) {
      NodeSettings settings = new NodeSettings(this);
      drain = new Drain(settings.grace().orElse(null));
      current = new Node(getCamelContext(), settings);
      node = current;
    }
    return current;
  }

  @Override
  protected Endpoint createEndpoint(String uri, String queue, Map<String, Object> parameters)
      throws Exception {
    WaybillEndpoint endpoint = new WaybillEndpoint(uri, this, Limits.checkQueue(queue));
    setProperties(endpoint, parameters);
    if (!parameters.isEmpty()) {
      throw new BadInput(
          "waybill:"
              + queue
              + " has no option "
              + String.join(" or ", parameters.keySet())
              + "; the options are "
              + WaybillEndpoint.optionNames());
    }
    return endpoint;
  }

  @Override
  protected void doInit() throws Exception {
    super.doInit();
    ContextHooks.install(getCamelContext());
    RouteHooks.install(getCamelContext());
  }

  @Override
  protected void doStop() throws Exception {
    Node current = node;
    node = null;
    if (current != null) {
      try {
        current.close();
      } finally {
        Optional.ofNullable(exitHold).ifPresent(ExitHold::stopped);
        exitHold = null;
      }
    }
    super.doStop();
  }
}
