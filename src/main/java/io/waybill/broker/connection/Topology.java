package io.waybill.broker.connection;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import io.waybill.runtime.ServerFailure;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The exchanges and queues on the broker. */
public final class Topology {
  public static final String EXCHANGE = "waybill";
  public static final String DEAD_LETTER_EXCHANGE = "waybill.dlx";

  private static final Pattern OTHER_ARGUMENT =
      Pattern.compile("inequivalent arg '([^']+)' for (\\w+ '[^']+') in vhost .*?: (received .*)");

  private interface OnChannel<T> {
    T run(Channel channel) throws IOException;
  }

  private final Link link;

  public Topology(Link link) {
    this.link = link;
  }

  public static String deadLetterQueue(String queue) {
    return queue + ".dead";
  }

  /** Declares a work queue, its dead-letter queue, and the exchanges and bindings for both. */
  public void declare(String queue, @Nullable Duration ttl) {
    Map<String, Object> work = new HashMap<>();
    work.put("x-queue-type", "quorum");
    work.put("x-dead-letter-exchange", DEAD_LETTER_EXCHANGE);
    // A message published straight to the queue has some other key, and its letter would be lost.
    work.put("x-dead-letter-routing-key", queue);
    work.put("x-dead-letter-strategy", "at-least-once");
    work.put("x-overflow", "reject-publish");
    work.put("x-delivery-limit", 20);
    if (ttl != null) {
      work.put("x-message-ttl", ttl.toMillis());
    }
    // With the default limit, twenty restarts would drop a letter.
    Map<String, Object> dead = Map.of("x-queue-type", "quorum", "x-delivery-limit", 1_000_000);
    String letters = deadLetterQueue(queue);
    run(
        channel -> {
          channel.queueDeclare(queue, true, false, false, work);
          channel.queueDeclare(letters, true, false, false, dead);
          bind(channel, letters, DEAD_LETTER_EXCHANGE, queue);
          return bind(channel, queue, EXCHANGE, queue);
        });
  }

  /** Binds a queue that someone else manages. */
  public void bindExisting(String queue) {
    if (readyMessages(queue).isEmpty()) {
      throw ServerFailure.refusal(
          "the broker has no queue '" + queue + "'; create it, or remove declare=false", null);
    }
    run(channel -> bind(channel, queue, EXCHANGE, queue));
  }

  /** How many messages wait for a consumer; empty if there is no such queue. */
  public OptionalLong readyMessages(String queue) {
    try {
      return run(channel -> OptionalLong.of(channel.messageCount(queue)));
    } catch (ServerFailure e) {
      // A queue whose node is down also answers 404, in other words.
      if (BrokerErrors.reply(e)
          .filter(reply -> reply.text().contains("- no queue '"))
          .isPresent()) {
        return OptionalLong.empty();
      }
      throw e;
    }
  }

  private static AMQP.Queue.BindOk bind(Channel channel, String queue, String exchange, String key)
      throws IOException {
    channel.exchangeDeclare(exchange, BuiltinExchangeType.DIRECT, true);
    return channel.queueBind(queue, exchange, key);
  }

  /** On a channel of its own, because the broker answers a mistake by closing it. */
  private <T> T run(OnChannel<T> action) {
    Channel channel = link.newChannel();
    try {
      return action.run(channel);
    } catch (IOException | RuntimeException e) {
      throw explain(e);
    } finally {
      Channels.close(channel);
    }
  }

  private ServerFailure explain(Exception failure) {
    Matcher other = OTHER_ARGUMENT.matcher(BrokerErrors.describe(failure));
    if (!other.find()) {
      return link.explain(failure);
    }
    return ServerFailure.refusal(
        other.group(2)
            + " already exists with another "
            + other.group(1)
            + " (the broker "
            + other.group(3)
            + "); set the route's options to match, use it as it is with declare=false, or delete"
            + " it on the broker",
        failure);
  }
}
