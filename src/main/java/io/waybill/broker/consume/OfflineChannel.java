package io.waybill.broker.consume;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import io.waybill.job.delivery.Receipt.Settlement;
import io.waybill.runtime.Proxies;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes deliveries for the route test kit, on a channel with no broker behind it. */
public final class OfflineChannel {
  private long lastTag;

  /** The next delivery. Its ack or nack goes to {@code heard}; any other call on it fails. */
  public Delivery deliver(
      @Nullable String messageId,
      Map<String, Object> headers,
      byte[] body,
      boolean redelivered,
      Consumer<Settlement> heard) {
    long tag = ++lastTag;
    Map<List<?>, Settlement> allowed =
        Map.of(
            List.of("basicAck", List.of(tag, false)), Settlement.ACK,
            List.of("basicNack", List.of(tag, false, false)), Settlement.NACK);
    Channel channel =
        Proxies.of(
            Channel.class,
            (proxy, method, arguments) -> {
              if (method.getName().equals("isOpen")) {
                return true;
              }
              List<?> call = List.of(method.getName(), List.of(arguments));
              heard.accept(Objects.requireNonNull(allowed.get(call), call::toString));
              return null;
            });
    AMQP.BasicProperties properties =
        new AMQP.BasicProperties.Builder().messageId(messageId).headers(headers).build();
    return new Delivery(channel, "offline", tag, redelivered, properties, body, () -> {});
  }
}
