package io.waybill.broker;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import io.waybill.broker.connection.BrokerErrors;
import io.waybill.broker.connection.BrokerUrl;
import io.waybill.broker.connection.Channels;
import io.waybill.broker.connection.Link;
import io.waybill.broker.connection.Topology;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.Texts;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Asks the broker what Waybill may do there, on a connection of its own. It takes no message. */
public final class BrokerProbe implements AutoCloseable {
  private static final String DEAD_LETTERING = "x-dead-letter-exchange";
  private static final int CONFIRM_MILLIS = 4000;
  private static final int MOST_ARGUMENTS = 16;
  private static final Pattern DIFFERENCE =
      Pattern.compile(
          "inequivalent arg '([^']+)'.* but current is (?:none|(?:the value )?'([^']*)')");

  /** What a queue's own arguments say of dead-lettering. A policy may say more. */
  public enum DeadLettering {
    SET,
    NOT_SET,
    UNKNOWN
  }

  private final BrokerUrl url;
  private final Link link;
  private volatile String blockedBy = "";

  public BrokerProbe(String url) {
    this.url = new BrokerUrl(url);
    this.link =
        new Link(
            this.url,
            "waybill check",
            made -> made.addBlockedListener(why -> blockedBy = why, () -> {}));
  }

  /** Connects, and gives the broker's version and address. */
  public String connect() {
    return "RabbitMQ " + link.open().getServerProperties().get("version") + " at " + url;
  }

  public Topology topology() {
    return new Topology(link);
  }

  /**
   * AMQP cannot read a queue's arguments, but a declare that differs is refused with the first
   * difference spelled out. So this declares, copying each value named, until it is told the one.
   */
  public DeadLettering deadLettering(String queue) {
    // A number can match no exchange, nor create the queue should it have just been deleted.
    Map<String, Object> guess = new HashMap<>(Map.of(DEAD_LETTERING, 0));
    for (int i = 0; i < MOST_ARGUMENTS; i++) {
      Matcher difference = DIFFERENCE.matcher(refusal(queue, guess));
      if (!difference.find()) {
        break;
      }
      String current = difference.group(2);
      if (difference.group(1).equals(DEAD_LETTERING)) {
        return current == null ? DeadLettering.NOT_SET : DeadLettering.SET;
      } else if (current == null) {
        break;
      }
      guess.put(
          difference.group(1), current.matches("-?\\d{1,18}") ? Long.valueOf(current) : current);
    }
    return DeadLettering.UNKNOWN;
  }

  /**
   * Declares the exchange, and has a message confirmed that no queue is bound for. Call it last:
   * under an alarm, the broker reads nothing more from this connection.
   */
  public void publish() {
    Channel channel = link.newChannel();
    try {
      channel.exchangeDeclare(Topology.EXCHANGE, BuiltinExchangeType.DIRECT, true);
      channel.confirmSelect();
      // An alarm blocks a connection only once it has published, so the first may get through.
      for (int i = 0; i < 2; i++) {
        channel.basicPublish(
            Topology.EXCHANGE, "waybill check", new AMQP.BasicProperties(), new byte[0]);
        if (!channel.waitForConfirms(CONFIRM_MILLIS)) {
          throw ServerFailure.outage("the broker nacked a publish; see its log", null);
        }
      }
    } catch (TimeoutException e) {
      link.cut();
      throw ServerFailure.outage(
          blockedBy.isEmpty()
              ? "the broker did not confirm a publish in time; see its log"
              : "the broker blocks publishers: "
                  + Texts.oneLine(blockedBy)
                  + "; free some, or raise its limit",
          e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw link.explain(e);
    } catch (IOException | RuntimeException e) {
      throw link.explain(e);
    }
  }

  private String refusal(String queue, Map<String, Object> guess) {
    Map<String, Object> arguments = new HashMap<>(guess);
    boolean durable = !"false".equals(arguments.remove("durable"));
    boolean autoDelete = "true".equals(arguments.remove("auto_delete"));
    Channel channel = link.newChannel();
    try {
      channel.queueDeclare(queue, durable, false, autoDelete, arguments);
      return "";
    } catch (IOException e) {
      return BrokerErrors.describe(e);
    } finally {
      Channels.close(channel);
    }
  }

  @Override
  public void close() {
    link.close();
  }
}
