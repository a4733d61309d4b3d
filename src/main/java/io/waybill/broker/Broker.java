package io.waybill.broker;

import io.waybill.broker.connection.BrokerUrl;
import io.waybill.broker.connection.Link;
import io.waybill.broker.connection.Topology;
import io.waybill.broker.consume.Inflow;
import io.waybill.broker.consume.Subscription;
import io.waybill.broker.consume.SubscriptionContainers;
import io.waybill.broker.publish.Publisher;
import io.waybill.runtime.Outage;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.camel.CamelContext;
import org.apache.camel.component.springrabbit.SpringRabbitMQComponent;
import org.jspecify.annotations.Nullable;

/**
 * One process's two connections to RabbitMQ, made at first use. Publishing has its own, because
 * under a memory or disk alarm the broker stops reading it, acks and all.
 */
public final class Broker implements AutoCloseable {
  private static final Duration FAILURE_STANDS = Duration.ofMillis(250);

  private final String process;
  private final Link consuming;
  private final Inflow inflow = new Inflow();
  private final Publisher publisher;
  private final Outage outage = new Outage("the broker");
  private final AtomicLong channels = new AtomicLong();
  private @Nullable ServerFailure failure;
  private long failedNanos;

  /** {@code process} names the connections, and the channels in receipts. */
  public Broker(String url, String process) {
    BrokerUrl parsed = new BrokerUrl(url);
    this.process = process;
    this.consuming = new Link(parsed, "waybill " + process + " consume", connection -> {});
    consuming.getRabbitConnectionFactory().setTrafficListener(inflow);
    this.publisher = new Publisher(parsed, "waybill " + process + " publish", this::label);
  }

  public static BadInput missingUrl() {
    return new BadInput("set WAYBILL_AMQP_URL (or waybill.amqp.url) to amqp://USER:PASSWORD@HOST");
  }

  public Outage outage() {
    return outage;
  }

  /**
   * Makes the consuming connection if there is none. Every queue asks, so a failure answers for a
   * moment: a broker that is coming back must not meet a login for each of them.
   */
  public synchronized void connect() {
    if (failure != null && System.nanoTime() - failedNanos < FAILURE_STANDS.toNanos()) {
      throw failure;
    }
    try {
      consuming.open();
      failure = null;
    } catch (ServerFailure e) {
      failure = e;
      failedNanos = System.nanoTime();
      throw e;
    }
  }

  public Topology topology() {
    return new Topology(consuming);
  }

  public BrokerPing newPing() {
    return new BrokerPing(consuming);
  }

  public Publisher publisher() {
    return publisher;
  }

  /** The consumer that a {@code spring-rabbitmq:} route from {@code queue} will have. */
  public Subscription subscription(CamelContext context, String queue) {
    Subscription subscription = new Subscription(consuming, inflow, queue, this::label);
    SubscriptionContainers.of(
            context.getComponent("spring-rabbitmq", SpringRabbitMQComponent.class))
        .add(queue, subscription);
    return subscription;
  }

  /** AMQP reuses channel numbers, so the label also counts the process's channels. */
  private String label(int channelNumber) {
    return process + "#" + channels.incrementAndGet() + "/ch" + channelNumber;
  }

  @Override
  public void close() {
    publisher.close();
    consuming.close();
  }
}
