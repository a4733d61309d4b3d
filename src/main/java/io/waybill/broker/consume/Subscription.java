package io.waybill.broker.consume;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.DefaultConsumer;
import io.waybill.broker.connection.Channels;
import io.waybill.broker.connection.Link;
import io.waybill.runtime.ServerFailure;
import java.io.IOException;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.function.IntFunction;
import org.apache.camel.Exchange;
import org.apache.camel.component.springrabbit.SpringRabbitMQConstants;
import org.apache.camel.support.SynchronizationAdapter;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.rabbit.listener.AsyncConsumerStartedEvent;
import org.springframework.amqp.rabbit.listener.DirectMessageListenerContainer;
import org.springframework.scheduling.concurrent.ConcurrentTaskScheduler;

/**
 * The consumer behind one {@code spring-rabbitmq:} route, on a channel of its own. Its owner opens
 * and closes it; Spring's own recovery is off, because it knows nothing of the ledger or a pause.
 */
public final class Subscription {
  private final Link link;
  private final Inflow inflow;
  private final String queue;
  private final IntFunction<String> labeller;
  private final Map<Channel, String> labels = new ConcurrentHashMap<>();
  private volatile @Nullable DirectMessageListenerContainer container;
  private volatile @Nullable Channel channel;
  private volatile @Nullable DefaultConsumer consumerOnChannel;

  /** Of the consumer on the channel. 0 once it is cancelled. */
  private int prefetch;

  /** Null for the consumer that Spring began. */
  private @Nullable String tag;

  private final class Container extends DirectMessageListenerContainer {
    Container() {
      super(link);
    }

    @Override
    public void stop() {
      Subscription.this.close();
      super.stop();
    }
  }

  public Subscription(Link link, Inflow inflow, String queue, IntFunction<String> labeller) {
    this.link = link;
    this.inflow = inflow;
    this.queue = queue;
    this.labeller = labeller;
  }

  /** Takes the delivery out of a consumer's exchange before any step can overwrite a header. */
  public Delivery pin(Exchange exchange) {
    Channel received = exchange.getProperty(SpringRabbitMQConstants.CHANNEL, Channel.class);
    RawMessages.Raw raw = (RawMessages.Raw) exchange.getMessage().getBody();
    byte[] body = raw.body().getAndSet(RawMessages.NOTHING);
    int bytes = body.length;
    Delivery delivery =
        new Delivery(
            received,
            label(received),
            raw.envelope().getDeliveryTag(),
            raw.envelope().isRedeliver(),
            raw.properties(),
            body,
            () -> inflow.placed(bytes));
    inflow.pinned(bytes);
    exchange
        .getExchangeExtension()
        .addOnCompletion(
            new SynchronizationAdapter() {
              @Override
              public void onDone(Exchange finished) {
                delivery.placed();
              }
            });
    return delivery;
  }

  /** Whether the route has started, so that the subscription can be opened. */
  public boolean isAttached() {
    DirectMessageListenerContainer current = container;
    return current != null && current.isRunning();
  }

  /** False after a lost connection, a closed channel, or a cancel by the broker. */
  public boolean isOpen() {
    Channel current = channel;
    return current != null && current.isOpen();
  }

  /** {@code prefetch} stands in for the endpoint's {@code prefetchCount}. */
  public synchronized void open(int prefetch) {
    close();
    link.open();
    this.prefetch = prefetch;
    tag = null;
    try {
      Objects.requireNonNull(container).setPrefetchCount(prefetch);
      Objects.requireNonNull(container).addQueueNames(queue);
    } catch (RuntimeException e) {
      throw link.explain(e);
    }
    if (channel == null) {
      throw ServerFailure.outage("the broker did not take a consumer for '" + queue + "'", null);
    }
  }

  /** Stops deliveries, and keeps the channel for those that are still to be settled. */
  public synchronized void cancel() {
    DefaultConsumer consumer = consumerOnChannel;
    if (consumer != null && isOpen() && prefetch > 0) {
      prefetch = 0;
      try {
        // With no reply, at which Spring would close the channel.
        consumer
            .getChannel()
            .asyncRpc(
                new AMQP.Basic.Cancel.Builder()
                    .consumerTag(tag == null ? consumer.getConsumerTag() : tag)
                    .nowait()
                    .build());
      } catch (IOException | RuntimeException e) {
        throw link.explain(e);
      }
    }
  }

  /** A consumer keeps its prefetch for life, so this begins another on the same channel. */
  public synchronized void resize(int wanted) {
    DefaultConsumer consumer = consumerOnChannel;
    if (consumer != null
        && isOpen()
        && prefetch != wanted
        && (tag != null || consumer.getConsumerTag() != null)) {
      cancel();
      try {
        consumer.getChannel().basicQos(wanted);
        tag = consumer.getChannel().basicConsume(queue, /* autoAck= */ false, consumer);
        prefetch = wanted;
      } catch (IOException | RuntimeException e) {
        throw link.explain(e);
      }
    }
  }

  /** Closes the channel, so that the broker takes back whatever is not settled. */
  public synchronized void close() {
    Channel open = channel;
    channel = null;
    if (open != null) {
      Channels.close(open);
    }
    labels.keySet().removeIf(each -> !each.isOpen());
    DirectMessageListenerContainer current = container;
    if (current != null && current.getQueueNames().length > 0) {
      current.removeQueueNames(queue);
    }
  }

  DirectMessageListenerContainer attach() {
    DirectMessageListenerContainer made = new Container();
    // Spring's recovery is all that it schedules, so the scheduler is given no thread to run it on.
    made.setTaskScheduler(
        new ConcurrentTaskScheduler(new ScheduledThreadPoolExecutor(0, task -> null)));
    // Its stop would wait for the broker to confirm a cancel on a channel that is long closed.
    made.setShutdownTimeout(0);
    made.setPossibleAuthenticationFailureFatal(false);
    made.setApplicationEventPublisher(
        event -> {
          if (event instanceof AsyncConsumerStartedEvent started) {
            DefaultConsumer consumer = (DefaultConsumer) started.getConsumer();
            consumerOnChannel = consumer;
            channel = consumer.getChannel();
          }
        });
    container = made;
    return made;
  }

  private String label(Channel received) {
    return labels.computeIfAbsent(received, each -> labeller.apply(each.getChannelNumber()));
  }
}
