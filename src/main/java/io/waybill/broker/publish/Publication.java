package io.waybill.broker.publish;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.broker.connection.BrokerErrors;
import io.waybill.broker.connection.Headers;
import io.waybill.broker.connection.Topology;
import io.waybill.job.Limits;
import io.waybill.job.Priority;
import io.waybill.job.delivery.PublishOutcome;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Durations;
import java.time.Duration;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.camel.Exchange;
import org.apache.camel.component.springrabbit.SpringRabbitMQConstants;
import org.jspecify.annotations.Nullable;
import org.springframework.amqp.core.Message;
import org.springframework.amqp.core.MessageDeliveryMode;
import org.springframework.amqp.core.MessageProperties;

/** One persistent, mandatory publish, and what the broker has said about it so far. */
public final class Publication {
  /** Well inside the relay's lease. */
  private static final Duration CONFIRM_WAIT = Duration.ofSeconds(10);

  private final String exchange;
  private final String routingKey;
  private final Outgoing message;
  private final CompletableFuture<PublishOutcome> answer = new CompletableFuture<>();
  private volatile PublishOutcome.@Nullable Returned returned;
  private volatile String channel = "";
  private volatile long tag;

  /** Lets the channel find the publication when Spring hands it the message. */
  final class Outgoing extends Message {
    private static final long serialVersionUID = 1L;

    Outgoing(byte[] body) {
      super(body, new MessageProperties());
    }

    Publication publication() {
      return Publication.this;
    }
  }

  private Publication(String exchange, String routingKey, String id, byte[] body) {
    // A message that fails in the client costs its channel, so all is checked first.
    this.exchange = shortString("the exchange", exchange);
    this.routingKey = shortString("the routing key", routingKey);
    Limits.checkSize("payload", body.length);
    message = new Outgoing(body);
    properties().setMessageId(Limits.checkId(id));
    properties().setDeliveryMode(MessageDeliveryMode.PERSISTENT);
    properties().setPriority(null);
  }

  /** A dispatch of a job. Its headers stay in the ledger, where the worker reads them. */
  public static Publication ofJob(
      String queue,
      String id,
      int dispatch,
      Priority priority,
      @Nullable Duration ttl,
      byte[] payload) {
    Publication publication = new Publication(Topology.EXCHANGE, queue, id, payload);
    publication.properties().setHeader(Headers.DISPATCH, dispatch);
    publication.properties().setContentType(null);
    publication.properties().setPriority(priority == Priority.HIGH ? Headers.HIGH_PRIORITY : null);
    // The broker closes the channel for a longer one; the ledger still knows the expiry.
    if (ttl != null && ttl.compareTo(Durations.LONGEST) < 0) {
      publication.properties().setExpiration(Long.toString(ttl.toMillis()));
    }
    return publication;
  }

  /** A message that is no job. Headers hold text, numbers, booleans, lists and maps. */
  public static Publication ofMessage(
      String exchange,
      String routingKey,
      String id,
      String contentType,
      Map<String, ?> headers,
      byte[] body) {
    Publication publication = new Publication(exchange, routingKey, id, body);
    publication.properties().setContentType(contentType);
    headers.forEach(
        (name, value) ->
            publication.properties().setHeader(shortString("a header's name", name), value));
    // The broker takes these for more routing keys, and they may come from an earlier sender.
    publication.properties().getHeaders().keySet().removeAll(Set.of("CC", "BCC"));
    return publication;
  }

  /** Makes this the message that a {@code spring-rabbitmq} step sends. */
  public void address(Exchange camelExchange) {
    camelExchange.getMessage().setBody(message);
    camelExchange.getMessage().setHeader(SpringRabbitMQConstants.EXCHANGE_OVERRIDE_NAME, exchange);
    camelExchange.getMessage().setHeader(SpringRabbitMQConstants.ROUTING_OVERRIDE_KEY, routingKey);
  }

  /** The broker's confirm or nack, or unknown. A confirm also follows a return. */
  public CompletableFuture<PublishOutcome> answer() {
    return answer;
  }

  /** The return that came before the confirm, if no queue took the message. */
  public PublishOutcome.@Nullable Returned returned() {
    return returned;
  }

  /** Empty until it is sent. */
  public String channel() {
    return channel;
  }

  /** Its confirm number on that channel. */
  public long tag() {
    return tag;
  }

  /** Gives up on an answer, because sending failed. */
  public void failed(Throwable failure) {
    failed("", failure);
  }

  void failed(String when, Throwable failure) {
    int size = message.getBody().length;
    // The broker does not say which message it closed the channel for, but it names its limit.
    answer.complete(
        BrokerErrors.sizeLimit(failure)
            .filter(limit -> size > limit)
            .<PublishOutcome>map(
                limit ->
                    new PublishOutcome.TooLarge(
                        "message size " + size + " is larger than max size " + limit))
            .orElseGet(() -> new PublishOutcome.Unknown(when + BrokerErrors.describe(failure))));
  }

  void unknown(String cause) {
    answer.complete(new PublishOutcome.Unknown(cause));
  }

  void startWaiting() {
    String cause = "no confirm came within " + Durations.format(CONFIRM_WAIT);
    var unused =
        answer.completeOnTimeout(
            new PublishOutcome.Unknown(cause), CONFIRM_WAIT.toMillis(), TimeUnit.MILLISECONDS);
  }

  void sending(String channelLabel, long confirmNumber) {
    channel = channelLabel;
    tag = confirmNumber;
    properties().setHeader(Headers.CONFIRM, confirmNumber);
  }

  void markReturned(int replyCode, String replyText) {
    returned = new PublishOutcome.Returned(replyCode, replyText);
  }

  private MessageProperties properties() {
    return message.getMessageProperties();
  }

  private static String shortString(String what, String text) {
    if (text.getBytes(UTF_8).length > 255) {
      throw new BadInput(what + " is longer than the limit of 255 bytes");
    }
    return text;
  }
}
