package io.waybill.worker;

import io.waybill.job.BadInput;
import io.waybill.job.Limits;
import java.util.Map;
import java.util.Optional;
import javax.sql.DataSource;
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

  Optional<Node> existingNode() {
    return Optional.ofNullable(node);
  }

  synchronized Node node() {
    Node current = node;
    if (current == null) {
      current = new Node(getCamelContext(), new NodeSettings(this));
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
  }

  @Override
  protected void doStop() throws Exception {
    Node current = node;
    node = null;
    if (current != null) {
      current.close();
    }
    super.doStop();
  }
}
