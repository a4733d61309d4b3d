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
import org.springframework.amqp.core.MessageDeliveryMode;
import org.springframework.amqp.rabbit.connection.CachingConnectionFactory;

/**
 * Plain Camel routes, as they are written without Waybill: an outbox row and a confirm, then a
 * claim and a result. They do not even parse the JSON.
 */
final class CamelPeer implements Contestant {
  private static final String JDBC = "jdbc:peer?useHeadersAsParameters=true&resetAutoCommit=false";
  private static final String ID = ":?" + SpringRabbitMQConstants.MESSAGE_ID;
  private static final String CLAIM =
      "insert into job (id) values (" + ID + ") on conflict do nothing";
  private static final String RESULT =
      "update job set result = 'ok', finished_at = statement_timestamp() where id = " + ID;

  private final Site site;
  private final CamelContext context = new DefaultCamelContext();
  private final CachingConnectionFactory rabbit = new CachingConnectionFactory();
  private final ExecutorService consumers = Executors.newCachedThreadPool();
  private final HikariDataSource pool;
  private final ProducerTemplate template;
  private final Sender sender;

  CamelPeer(Site site, int concurrency, Runnable step) throws Exception {
    this.site = site;
    site.declareQuorumQueue();
    site.db.execute("create table job (id text primary key, result text, finished_at timestamptz)");
    site.db.execute("create table outbox (id text primary key, payload bytea)");
    pool = site.pool(concurrency + Clients.MANY);
    rabbit.setUri(site.amqpUrl);
    // Without an executor of its own, the client runs only as many consumers as there are CPUs.
    rabbit.setExecutor(consumers);
    rabbit.setChannelCacheSize(concurrency + Clients.MANY);
    rabbit.setPublisherConfirmType(CachingConnectionFactory.ConfirmType.SIMPLE);
    context.getRegistry().bind("peer", pool);
    context.getRegistry().bind("rabbit", rabbit);
    context.setStreamCaching(false);
    RouteBuilder.addRoutes(
        context,
        routes -> {
          routes
              .fromF(
                  "spring-rabbitmq:default?queues=%s&concurrentConsumers=%d&prefetchCount=100"
                      + "&autoDeclare=false",
                  site.queue, concurrency)
              .setBody(routes.constant(CLAIM))
              .to(JDBC)
              .process(exchange -> step.run())
              .setBody(routes.constant(RESULT))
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
    sender = Clients.oneAtATime(() -> (number, one) -> send("direct:outbox", number));
  }

  @Override
  public void submit(long from, int jobs) throws Exception {
    sender.submit(from, jobs);
  }

  /** One job, with a confirm and no outbox row. */
  void publishOnly(long number) {
    send("direct:publish", number);
  }

  @Override
  public Results results() {
    return Results.of(site.db, "select count(result), max(finished_at) from job");
  }

  @Override
  public void close() throws Exception {
    sender.close();
    context.stop();
    rabbit.destroy();
    consumers.shutdown();
    pool.close();
  }

  private void send(String route, long number) {
    template.sendBodyAndHeaders(
        route, Site.PAYLOAD, Map.of(SpringRabbitMQConstants.MESSAGE_ID, Site.id(number)));
  }
}
