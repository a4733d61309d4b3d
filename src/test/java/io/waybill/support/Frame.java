package io.waybill.support;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Method;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An AMQP method that reached the proxy, with its content's properties if it has any.
 *
 * @param method as the client library decodes it; {@link #as} gives its own fields
 * @param messageIds the ids that a publish, delivery or return carries, or that an ack, nack or
 *     confirm covers, as the proxy worked out from the earlier frames on that channel
 * @param queue the queue consumed, on a consume, a delivery and a client's ack or nack; else empty
 */
public record Frame(
    Instant at,
    int connection,
    int channel,
    Direction direction,
    Method method,
    AMQP.@Nullable BasicProperties properties,
    List<String> messageIds,
    String queue) {

  public enum Direction {
    TO_BROKER,
    TO_CLIENT
  }

  /** Ack and nack mean one thing from a consumer and another from the broker, hence four kinds. */
  public enum Kind {
    PUBLISH,
    CONFIRM,
    PUBLISH_NACK,
    RETURN,
    DELIVER,
    ACK,
    NACK,
    REJECT,
    QOS,
    CONSUME,
    CANCEL,
    CHANNEL_CLOSE,
    OTHER
  }

  public Kind kind() {
    boolean toBroker = direction == Direction.TO_BROKER;
    return switch (method.protocolMethodName()) {
      case "basic.publish" -> Kind.PUBLISH;
      case "basic.ack" -> toBroker ? Kind.ACK : Kind.CONFIRM;
      case "basic.nack" -> toBroker ? Kind.NACK : Kind.PUBLISH_NACK;
      case "basic.return" -> Kind.RETURN;
      case "basic.deliver" -> Kind.DELIVER;
      case "basic.reject" -> Kind.REJECT;
      case "basic.qos" -> Kind.QOS;
      case "basic.consume" -> Kind.CONSUME;
      case "basic.cancel" -> Kind.CANCEL;
      case "channel.close" -> Kind.CHANNEL_CLOSE;
      default -> Kind.OTHER;
    };
  }

  public boolean is(Kind kind) {
    return kind() == kind;
  }

  public boolean is(Kind kind, String messageId) {
    return is(kind) && messageIds.contains(messageId);
  }

  /** For example {@code as(AMQP.Basic.Qos.class).getPrefetchCount()}. */
  public <M extends Method> M as(Class<M> type) {
    return type.cast(method);
  }

  /** Of a delivery, ack, nack, reject or confirm. */
  public long tag() {
    return switch (kind()) {
      case DELIVER -> as(AMQP.Basic.Deliver.class).getDeliveryTag();
      case ACK, CONFIRM -> as(AMQP.Basic.Ack.class).getDeliveryTag();
      case REJECT -> as(AMQP.Basic.Reject.class).getDeliveryTag();
      default -> as(AMQP.Basic.Nack.class).getDeliveryTag();
    };
  }

  /** Of an ack, nack or confirm. */
  public boolean multiple() {
    return method instanceof AMQP.Basic.Ack ack
        ? ack.getMultiple()
        : method instanceof AMQP.Basic.Nack nack && nack.getMultiple();
  }

  /** Of a nack or reject. */
  public boolean requeue() {
    return method instanceof AMQP.Basic.Reject reject
        ? reject.getRequeue()
        : as(AMQP.Basic.Nack.class).getRequeue();
  }

  /** Of a publish. */
  public boolean mandatory() {
    return as(AMQP.Basic.Publish.class).getMandatory();
  }

  /** Whether the content has delivery mode 2. */
  public boolean persistent() {
    return properties != null && Integer.valueOf(2).equals(properties.getDeliveryMode());
  }

  Frame about(List<String> ids, String consumedQueue) {
    return new Frame(at, connection, channel, direction, method, properties, ids, consumedQueue);
  }

  @Override
  public String toString() {
    return connection + "/" + channel + " " + kind() + " " + messageIds + " " + method;
  }
}
