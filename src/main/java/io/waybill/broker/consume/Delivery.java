package io.waybill.broker.consume;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.ShutdownSignalException;
import io.waybill.broker.connection.Headers;
import io.waybill.job.Priority;
import io.waybill.job.delivery.Envelope;
import io.waybill.job.delivery.Receipt;
import io.waybill.job.delivery.Receipt.Settlement;
import io.waybill.runtime.Burst;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One arrival from the broker, pinned to the very channel that received it. It is settled
 * individually and at most once; if that channel is gone, nothing is sent.
 */
public final class Delivery {
  private final Channel channel;
  private final String channelLabel;
  private final long tag;
  private final boolean redelivered;
  private final AMQP.BasicProperties properties;
  private final Runnable onPlaced;
  private final AtomicBoolean placed = new AtomicBoolean();
  private final AtomicBoolean settled = new AtomicBoolean();
  private volatile Envelope envelope;

  Delivery(
      Channel channel,
      String channelLabel,
      long tag,
      boolean redelivered,
      AMQP.BasicProperties properties,
      byte[] body,
      Runnable onPlaced) {
    this.onPlaced = onPlaced;
    this.channel = channel;
    this.channelLabel = channelLabel;
    this.tag = tag;
    this.redelivered = redelivered;
    this.properties = properties;
    String id = properties.getMessageId();
    this.envelope =
        new Envelope(
            Objects.equals(id, "") ? null : id,
            body,
            Headers.dispatch(properties.getHeaders()),
            Headers.sendersAsJson(properties.getHeaders()));
  }

  public Envelope envelope() {
    return envelope;
  }

  /** The body is within a budget, or dropped, so the connection may be read further. */
  public void placed() {
    if (placed.compareAndSet(false, true)) {
      onPlaced.run();
    }
  }

  /** For dropping a body that the ledger holds, and for putting it back. */
  public void replaceBody(byte[] body) {
    Envelope old = envelope;
    envelope = new Envelope(old.messageId(), body, old.dispatch(), old.headers());
  }

  public Priority priority() {
    Integer level = properties.getPriority();
    return level != null && level >= Headers.HIGH_PRIORITY ? Priority.HIGH : Priority.NORMAL;
  }

  public String channel() {
    return channelLabel;
  }

  public long tag() {
    return tag;
  }

  /** Why the broker dead-lettered this message from {@code queue}. */
  public String deathReason(String queue) {
    return Headers.deathReason(properties.getHeaders(), queue);
  }

  /** False once the channel has closed, and the broker has taken the message back. */
  public boolean isLive() {
    return channel.isOpen();
  }

  public boolean isSettled() {
    return settled.get();
  }

  /** Sends the ack or the nack, never for other tags and never with a requeue. */
  public Receipt settle(Settlement how, long job, Receipt.Direction direction, String reason) {
    boolean sent = settled.compareAndSet(false, true) && channel.isOpen() && send(how);
    return new Receipt(
        job, direction, envelope.dispatch(), channelLabel, tag, redelivered, how, sent, reason);
  }

  private boolean send(Settlement how) {
    try {
      switch (how) {
        case ACK -> Burst.unhurried(() -> channel.basicAck(tag, /* multiple= */ false));
        case NACK ->
            Burst.unhurried(
                () -> channel.basicNack(tag, /* multiple= */ false, /* requeue= */ false));
      }
      return true;
    } catch (IOException | ShutdownSignalException channelGone) {
      return false;
    }
  }
}
