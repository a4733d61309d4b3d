package io.waybill.broker.publish;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Return;
import io.waybill.broker.connection.Headers;
import io.waybill.job.delivery.PublishOutcome;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** A channel in confirm mode, and the publishes on it that the broker has yet to answer. */
final class ConfirmChannel {
  private final Channel channel;
  private final String label;
  private final ConcurrentNavigableMap<Long, Publication> unanswered =
      new ConcurrentSkipListMap<>();

  ConfirmChannel(Channel channel, String label) throws IOException {
    this.channel = channel;
    this.label = label;
    channel.confirmSelect();
    channel.addReturnListener(this::returned);
    channel.addConfirmListener(
        (tag, multiple) -> answer(tag, multiple, new PublishOutcome.Confirmed()),
        (tag, multiple) -> answer(tag, multiple, new PublishOutcome.Nacked()));
    // Not a nack: the broker may have taken them.
    channel.addShutdownListener(
        closed ->
            unanswered
                .values()
                .forEach(each -> each.failed("the channel closed before the confirm: ", closed)));
  }

  Channel channel() {
    return channel;
  }

  /** To be called just before the publish, by the one thread that publishes. */
  void expect(Publication publication) {
    long number = channel.getNextPublishSeqNo();
    publication.sending(label, number);
    unanswered.put(number, publication);
    var unused = publication.answer().thenRun(() -> unanswered.remove(number));
  }

  void giveUp(String cause) {
    unanswered.values().forEach(publication -> publication.unknown(cause));
  }

  private void returned(Return message) {
    Map<String, Object> headers = message.getProperties().getHeaders();
    if (headers != null && headers.get(Headers.CONFIRM) instanceof Long number) {
      Publication publication = unanswered.get(number);
      if (publication != null) {
        publication.markReturned(message.getReplyCode(), message.getReplyText());
      }
    }
  }

  private void answer(long tag, boolean multiple, PublishOutcome outcome) {
    unanswered
        .subMap(multiple ? 0 : tag, true, tag, true)
        .values()
        .forEach(publication -> publication.answer().complete(outcome));
  }
}
