package io.waybill.bench;

import com.zaxxer.hikari.HikariDataSource;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.component.springrabbit.SpringRabbitMQConstants;
import org.apache.camel.impl.DefaultCamelContext;
import org.apache.camel.model.RouteDefinition;
import org.springframework.amqp.core.MessageDeliveryMode;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;

/** Plain Camel routes, as they are written without Waybill. They do not even parse the JSON. */
final class CamelPeer implements Contestant {
  private static final String ROUTE = "consume";
  private static final String JDBC = "jdbc:peer?useHeadersAsParameters=true&resetAutoCommit=false";
  private static final String ID = ":?" + SpringRabbitMQConstants.MESSAGE_ID;
  private static final String CLAIM =
      "insert into job (id) values (" + ID + ") on conflict do nothing";
  private static final String RESULT =
      "update job set result = 'ok', finished_at = clock_timestamp() where id = " + ID;
  private static final String INSERT =
      "insert into job values (" + ID + ", 'ok', clock_timestamp()) on conflict do nothing";

  enum Statements {
    CLAIM_AND_RESULT,
    ONE_INSERT
  }

  private final Site site;
  private final CamelContext context = new DefaultCamelContext();
  private final CachingConnectionFactory rabbit = new CachingConnectionFactory();
  private final ExecutorService consumers = Executors.newCachedThreadPool();
  private final HikariDataSource pool;
  private final ProducerTemplate template;

  CamelPeer(Site site, Statements statements, int concurrency, Runnable step) throws Exception {
    this.site = site;
    site.declareQuorumQueue();
    site.db.execute("create table job (id text primary key, result text, finished_at timestamptz)");
    site.db.execute("create table outbox (id text primary key, payload bytea)");
    pool = site.pool(concurrency);
    rabbit.setUri(site.amqpUrl);
    // Without an executor of its own, the client runs only as many consumers as there are CPUs.
    rabbit.setExecutor(consumers);
    rabbit.setChannelCacheSize(2 * concurrency);
    rabbit.setPublisherConfirmType(CachingConnectionFactory.ConfirmType.SIMPLE);
    context.getRegistry().bind("peer", pool);
    context.getRegistry().bind("rabbit", rabbit);
    context.setStreamCaching(false);
    RouteBuilder.addRoutes(
        context,
        routes -> {
          RouteDefinition consume =
              routes
                  .fromF(
                      "spring-rabbitmq:default?queues=%s&concurrentConsumers=%d&prefetchCount=100"
                          + "&autoDeclare=false",
                      site.queue, concurrency)
                  .routeId(ROUTE)
                  .autoStartup(false);
          if (statements == Statements.CLAIM_AND_RESULT) {
            consume.setBody(routes.constant(CLAIM)).to(JDBC);
          }
          consume
              .process(exchange -> step.run())
              .setBody(routes.constant(statements == Statements.ONE_INSERT ? INSERT : RESULT))
              .to(JDBC);
          routes
              .from("direct:publish")
              .setHeader(
                  SpringRabbitMQConstants.DELIVERY_MODE,
                  routes.constant(MessageDeliveryMode.PERSISTENT))
              .toF("spring-rabbitmq:default?routingKey=%s&confirm=enabled", site.queue);
          routes
              .from("direct:outbox")
              .setHeader("payload", routes.body())
              .setBody(routes.constant("insert into outbox values (" + ID + ", :?payload)"))
              .to(JDBC)
              .setBody(routes.header("payload"))
              .removeHeaders("payload|CamelJdbc.*")
              .to("direct:publish");
        });
    context.start();
    template = context.createProducerTemplate();
  }

  /**
   * Sends one job to {@code direct:publish} or {@code direct:outbox}, and waits for its confirm.
   */
  void submit(String route, String id, byte[] payload) {
    template.sendBodyAndHeaders(route, payload, Map.of(SpringRabbitMQConstants.MESSAGE_ID, id));
  }

  @Override
  public void fill(long from, int jobs) throws Exception {
    site.publish(from, jobs);
  }

  @Override
  public void start() throws Exception {
    context.getRouteController().startRoute(ROUTE);
  }

  @Override
  public void stop() throws Exception {
    context.getRouteController().stopRoute(ROUTE);
  }

  @Override
  public long finished() {
    return site.db.number("select count(result) from job");
  }

  @Override
  public void close() {
    context.stop();
    rabbit.destroy();
    consumers.shutdown();
    pool.close();
  }
}
