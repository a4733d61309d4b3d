package io.waybill.broker.publish;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import io.waybill.broker.connection.BrokerUrl;
import io.waybill.broker.connection.Channels;
import io.waybill.broker.connection.Link;
import io.waybill.broker.connection.Topology;
import io.waybill.runtime.Burst;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.Threads;
import io.waybill.runtime.text.Texts;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.IntFunction;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.component.springrabbit.SpringRabbitMQComponent;
import org.apache.camel.component.springrabbit.SpringRabbitMQEndpoint;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.rabbit.connection.CorrelationData;
import org.springframework.amqp.rabbit.core.RabbitTemplate;

/**
 * Sends publications without waiting for their confirms. One thread does all the sending: that
 * keeps confirm numbers in order, and no caller hangs on a socket that the broker is not reading.
 */
public final class Publisher {
  private static final String BLOCKED = "the broker blocks publishers: ";
  private final Link link;
  private final IntFunction<String> labeller;
  private final ExecutorService sender =
      Executors.newSingleThreadExecutor(Threads.named("publish"));

  // One for each exchange and each queue of jobs, because a publish to a missing exchange, or one
  // that is too large, closes its channel on all who share it.
  private final Map<List<String>, ConfirmChannel> channels = new ConcurrentHashMap<>();
  private final Set<Publication> queued = ConcurrentHashMap.newKeySet();
  private final Queue<Runnable> sends = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean summoned = new AtomicBoolean();
  private volatile @Nullable String blocked;
  private volatile boolean sending;

  public Publisher(BrokerUrl url, String name, IntFunction<String> labeller) {
    this.link = new Link(url, name, this::watch);
    this.labeller = labeller;
  }

  /** Connects if need be. Fails if the broker is away, or blocks publishers. */
  public void checkReady() {
    link.open();
    checkUnblocked();
  }

  /** Has the sending thread run {@code send}, unless the publication has been given up by then. */
  public void enqueue(Publication publication, Runnable send) {
    publication.startWaiting();
    queued.add(publication);
    String reason = blocked;
    if (reason != null) {
      queued.remove(publication);
      publication.unknown(reason);
      return;
    }
    sends.add(
        () -> {
          if (!publication.answer().isDone()) {
            send.run();
          }
          queued.remove(publication);
        });
    try {
      if (summoned.compareAndSet(false, true)) {
        sender.execute(this::sendAll);
      }
    } catch (RejectedExecutionException stopped) {
      summoned.set(false);
      publication.unknown("Waybill has stopped");
    }
  }

  /**
   * The {@code spring-rabbitmq} endpoint that sends an {@linkplain Publication#address addressed}
   * exchange.
   */
  public Endpoint endpoint(CamelContext context) {
    SpringRabbitMQEndpoint endpoint =
        new SpringRabbitMQEndpoint(
            "spring-rabbitmq://waybill?confirm=disabled&disableReplyTo=true",
            context.getComponent("spring-rabbitmq", SpringRabbitMQComponent.class),
            Topology.EXCHANGE) {
          @Override
          public RabbitTemplate createInOnlyTemplate() {
            return new MandatoryTemplate();
          }
        };
    endpoint.setConnectionFactory(link);
    // The endpoint would wait for each confirm in turn, and cannot tell a return from a success.
    endpoint.setConfirm("disabled");
    endpoint.setDisableReplyTo(true);
    return endpoint;
  }

  /** Frees a sender that an alarm holds, so that a stop need not wait for the alarm to end. */
  public void abandonIfBlocked() {
    if (blocked != null) {
      link.cut();
    }
  }

  public void close() {
    sender.shutdownNow();
    if (blocked != null || sending) {
      link.cut();
    }
    link.close();
  }

  private void sendAll() {
    summoned.set(false);
    sending = true;
    try {
      Burst.run(
          () -> {
            for (Runnable next = sends.poll(); next != null; next = sends.poll()) {
              next.run();
            }
          });
    } finally {
      sending = false;
    }
  }

  /** Known only once something has been published during the broker's alarm. */
  public Optional<String> blocked() {
    return Optional.ofNullable(blocked).map(cause -> cause.substring(BLOCKED.length()));
  }

  private void checkUnblocked() {
    String reason = blocked;
    if (reason != null) {
      throw ServerFailure.outage(reason, null);
    }
  }

  private void watch(Connection connection) {
    blocked = null;
    connection.addBlockedListener(this::block, () -> blocked = null);
    // No word that the alarm has ended will come on a connection that is gone.
    connection.addShutdownListener(closed -> blocked = null);
  }

  private void block(String reason) {
    String cause = BLOCKED + Texts.oneLine(reason);
    blocked = cause;
    channels.values().forEach(channel -> channel.giveUp(cause));
    // The sender may be stuck in a write, with a whole batch waiting behind it.
    queued.forEach(publication -> publication.unknown(cause));
  }

  private ConfirmChannel channelFor(String exchange, String key) throws IOException {
    List<String> target = List.of(exchange, exchange.equals(Topology.EXCHANGE) ? key : "");
    ConfirmChannel current = channels.get(target);
    if (current == null || !current.channel().isOpen()) {
      Channel fresh = link.newChannel();
      current = new ConfirmChannel(fresh, labeller.apply(fresh.getChannelNumber()));
      channels.put(target, current);
    }
    return current;
  }

  /** Spring's template, kept to one confirm channel, where it would take one per open confirm. */
  private final class MandatoryTemplate extends RabbitTemplate {
    MandatoryTemplate() {
      super(link);
    }

    @Override
    public void send(String exchange, String key, Message message, @Nullable CorrelationData none) {
      checkUnblocked();
      ConfirmChannel confirms = null;
      try {
        confirms = channelFor(exchange, key);
        confirms.expect(((Publication.Outgoing) message).publication());
        Channel channel = confirms.channel();
        Burst.unhurried(() -> sendToRabbit(channel, exchange, key, /* mandatory= */ true, message));
      } catch (IOException | RuntimeException e) {
        // If the client counted a publish that the broker never saw, no later confirm would match.
        if (confirms != null) {
          ((Publication.Outgoing) message).publication().failed(e);
          Channels.close(confirms.channel());
        }
        throw link.explain(e);
      }
    }
  }
}
