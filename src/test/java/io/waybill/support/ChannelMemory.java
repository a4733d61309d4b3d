package io.waybill.support;

import com.rabbitmq.client.AMQP;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Remembers enough of one AMQP channel to say which messages a tag stands for. */
final class ChannelMemory {
  private final NavigableMap<Long, Frame> unconfirmed = new TreeMap<>();
  private final NavigableMap<Long, Frame> unsettled = new TreeMap<>();
  private final Map<String, String> queueByConsumer = new HashMap<>();
  private String lastConsumed = "";
  private long published;

  /** Adds the message ids and the queue to a frame. */
  synchronized Frame explain(Frame frame) {
    if (frame.method() instanceof AMQP.Basic.ConsumeOk ok) {
      queueByConsumer.put(ok.getConsumerTag(), lastConsumed);
    }
    return switch (frame.kind()) {
      case CONSUME -> {
        lastConsumed = frame.as(AMQP.Basic.Consume.class).getQueue();
        yield frame.about(List.of(), lastConsumed);
      }
      case PUBLISH -> {
        unconfirmed.put(++published, frame);
        yield frame;
      }
      case DELIVER -> {
        String consumer = frame.as(AMQP.Basic.Deliver.class).getConsumerTag();
        Frame delivery =
            frame.about(frame.messageIds(), queueByConsumer.getOrDefault(consumer, lastConsumed));
        unsettled.put(frame.tag(), delivery);
        yield delivery;
      }
      case CONFIRM, PUBLISH_NACK -> settle(frame, unconfirmed);
      case ACK, NACK, REJECT -> settle(frame, unsettled);
      default -> frame;
    };
  }

  private static Frame settle(Frame frame, NavigableMap<Long, Frame> open) {
    long last = frame.multiple() && frame.tag() == 0 ? Long.MAX_VALUE : frame.tag();
    Map<Long, Frame> covered = open.subMap(frame.multiple() ? 0 : last, true, last, true);
    Frame explained =
        frame.about(
            covered.values().stream().flatMap(each -> each.messageIds().stream()).toList(),
            covered.values().stream().map(Frame::queue).findFirst().orElse(""));
    covered.clear();
    return explained;
  }
}
