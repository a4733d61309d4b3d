package io.waybill.broker.consume;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Envelope;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.camel.Exchange;
import org.apache.camel.spi.HeaderFilterStrategy;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageProperties;
import org.springframework.amqp.support.converter.MessageConverter;

/**
 * Carries a message through Spring and Camel unread. Their converters act on what a sender wrote:
 * its encoding, {@code reply_to}, {@code x-death} and batch headers, and make Camel headers of the
 * rest.
 */
final class RawMessages
    implements MessageConverter,
        org.springframework.amqp.rabbit.support.MessagePropertiesConverter,
        org.apache.camel.component.springrabbit.MessagePropertiesConverter {

  /** The body of a consumer's exchange. */
  record Raw(Envelope envelope, AMQP.BasicProperties properties, AtomicReference<byte[]> body) {}

  static final byte[] NOTHING = {};

  private static final String ENVELOPE = "envelope";
  private static final String PROPERTIES = "properties";
  private static final String BODY = "body";

  /** Camel keeps Spring's message until the route ends, and a body in it could not be dropped. */
  static Message withoutBody(Message message) {
    message.getMessageProperties().setHeader(BODY, new AtomicReference<>(message.getBody()));
    return new Message(NOTHING, message.getMessageProperties());
  }

  @Override
  public MessageProperties toMessageProperties(
      AMQP.BasicProperties properties, @Nullable Envelope envelope, String charset) {
    MessageProperties carrier = new MessageProperties();
    carrier.setHeader(ENVELOPE, envelope);
    carrier.setHeader(PROPERTIES, properties);
    return carrier;
  }

  @Override
  public MessageProperties toMessageProperties(Exchange exchange) {
    throw consumesOnly();
  }

  @Override
  public Object fromMessage(Message message) {
    MessageProperties carrier = message.getMessageProperties();
    return new Raw(
        carrier.getHeader(ENVELOPE), carrier.getHeader(PROPERTIES), carrier.getHeader(BODY));
  }

  @Override
  public Map<String, Object> fromMessageProperties(MessageProperties carrier, Exchange exchange) {
    return Map.of();
  }

  @Override
  public AMQP.BasicProperties fromMessageProperties(MessageProperties properties, String charset) {
    throw consumesOnly();
  }

  @Override
  public Message toMessage(Object body, MessageProperties properties) {
    throw consumesOnly();
  }

  @Override
  public void setHeaderFilterStrategy(HeaderFilterStrategy strategy) {}

  private static UnsupportedOperationException consumesOnly() {
    return new UnsupportedOperationException("a consumer of Waybill sends no message");
  }
}
