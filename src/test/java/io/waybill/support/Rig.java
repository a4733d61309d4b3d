package io.waybill.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.waybill.api.WaybillHeaders;
import io.waybill.app.Application;
import io.waybill.app.RelayHost;
import io.waybill.app.Settings;
import io.waybill.dispatch.Submitter;
import io.waybill.job.submit.Input;
import io.waybill.job.submit.NewJob;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.reports.Histories;
import io.waybill.trace.Tracing;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.RoutesBuilder;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.apache.camel.builder.RouteBuilder;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One test's database and queue, with Waybill running in this JVM behind recording proxies. */
public final class Rig implements BeforeEachCallback, AfterEachCallback {
  public final String queue = Servers.uniqueName("q");
  public Database db;
  public AmqpProxy wire;
  public PostgresProxy sql;

  /** A plain client's channel in confirm mode, which bypasses the proxy. */
  public Channel amqp;

  private final Map<String, String> settings = new HashMap<>();
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private final List<String> queues = new ArrayList<>(List.of(queue));
  private RelayHost submitter;
  private boolean hasLedger = true;

  /** For tests of a first start. The others get a copy of an empty ledger, which is quicker. */
  public static Rig withNoLedger() {
    Rig rig = new Rig();
    rig.hasLedger = false;
    return rig;
  }

  @Override
  public void beforeEach(ExtensionContext context) throws Exception {
    Servers servers = Servers.shared();
    db = closeLater(hasLedger ? servers.freshLedger() : servers.freshDatabase());
    Connection connection = closeLater(servers.amqp());
    closeLater(() -> deleteQueues(connection));
    amqp = connection.createChannel();
    amqp.confirmSelect();
    wire = closeLater(new AmqpProxy(servers.amqpUrl()));
    sql = closeLater(new PostgresProxy(db.url()));
    set("waybill.amqp.url", wire.url()).set("waybill.db.url", sql.url()).set("waybill.grace", "5s");
  }

  @Override
  public void afterEach(ExtensionContext context) throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  public <T extends AutoCloseable> T closeLater(T resource) {
    opened.push(resource);
    return resource;
  }

  /** A setting for the workers that start from now on. */
  public Rig set(String name, String value) {
    settings.put(name, value);
    return this;
  }

  public Settings settings() {
    return Settings.load(null).with(settings);
  }

  public String anotherQueue() {
    return anotherQueue("q");
  }

  public String anotherQueue(String prefix) {
    String name = Servers.uniqueName(prefix);
    queues.add(name);
    return name;
  }

  public Application start(LambdaRouteBuilder routes) {
    RoutesBuilder builder =
        new RouteBuilder() {
          @Override
          public void configure() throws Exception {
            routes.accept(this);
          }
        };
    return closeLater(
        Application.start(settings(), getClass().getClassLoader(), List.of(), List.of(builder)));
  }

  /** A worker whose route is one step, with options such as {@code concurrency=2}. */
  public Application worker(String options, Processor step) {
    return start(routes -> routes.from(uri(options)).routeId("user").process(step));
  }

  public boolean isRabbitMq3() {
    return amqp.getConnection().getServerProperties().get("version").toString().startsWith("3.");
  }

  public String uri(String options) {
    return "waybill:" + queue + (options.isEmpty() ? "" : "?" + options);
  }

  /** Makes the queue known to both servers, and leaves no worker running. */
  public void register(String options) {
    worker(options, exchange -> {}).close();
  }

  /** Submits a job from a process that runs no worker. */
  public Submitter.One submit(NewJob job) {
    if (submitter == null) {
      submitter = closeLater(new RelayHost(settings()));
    }
    return new Submitter(
            submitter.node().ledger(), submitter.node()::relay, Tracing.ofProcess(), Duration.ZERO)
        .submit(queue, new Submitter.Named("test"), new Input(job, "the test"));
  }

  public Submitter.One submit(String id, String json) {
    return submit(new NewJob(id, json.getBytes(UTF_8)));
  }

  /** Publishes as a plain AMQP client would. */
  public void publish(String id, String body) throws Exception {
    publish(new AMQP.BasicProperties.Builder().messageId(id).build(), body.getBytes(UTF_8));
  }

  public void publish(AMQP.BasicProperties properties, byte[] body) throws Exception {
    amqp.basicPublish("waybill", queue, properties, body);
    amqp.waitForConfirmsOrDie();
  }

  /** A column of {@code waybill.jobs} as text; null if there is no such job. */
  public String job(String id, String column) {
    List<String> values =
        db.column("select " + column + " from waybill.jobs where queue = ? and id = ?", queue, id);
    return values.isEmpty() ? null : values.get(0);
  }

  public long count(String state) {
    return db.number("select count(*) from waybill.jobs where state = ?", state);
  }

  /** The observed outcomes of a job's receipts in one direction, oldest first. */
  public List<String> receipts(String id, String direction) {
    try (Ledger ledger = Ledger.on(db.dataSource())) {
      return db.column("select queue from waybill.jobs where id = ?", id).stream()
          .flatMap(itsQueue -> new Histories(ledger).facts(itsQueue, id).stream())
          .filter(fact -> fact.kind().equals(direction))
          .map(Histories.Fact::observed)
          .toList();
    }
  }

  public List<String> events(String id) {
    return db.column(
        "select kind from waybill.event e join waybill.job j on j.seq = e.job"
            + " where j.id = ? order by e.at",
        id);
  }

  public void awaitState(String id, String state) {
    eventually(
        () ->
            assertThat(job(id, "state"))
                .as(() -> "state of " + id + ", whose error is " + job(id, "error"))
                .isEqualTo(state));
  }

  public static void eventually(ThrowingRunnable assertion) {
    await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(40))
        .atMost(Duration.ofSeconds(Long.getLong("test.patience", 60)))
        .untilAsserted(assertion);
  }

  public static String jobId(Exchange exchange) {
    return exchange.getMessage().getHeader(WaybillHeaders.JOB_ID, String.class);
  }

  private void deleteQueues(Connection connection) throws Exception {
    try (Channel channel = connection.createChannel()) {
      for (String name : queues) {
        channel.queueDelete(name);
        channel.queueDelete(name + ".dead");
      }
    }
  }
}
