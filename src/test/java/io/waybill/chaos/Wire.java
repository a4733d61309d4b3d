package io.waybill.chaos;

import static java.util.stream.Collectors.joining;

import com.rabbitmq.client.AMQP;
import io.waybill.support.AmqpProxy;
import io.waybill.support.Fault;
import io.waybill.support.Frame;
import io.waybill.support.Patience;
import java.net.URI;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Everything between Waybill and the broker: one recording proxy for each node. */
final class Wire implements AutoCloseable {
  private final Map<String, List<Instant>> acks = new ConcurrentHashMap<>();
  private final List<AmqpProxy> proxies;

  /**
   * Of the frames about messages, it keeps those whose id is {@code wanted}, and any that is wrong.
   */
  Wire(List<URI> nodes, Predicate<String> wanted) {
    proxies =
        nodes.stream()
            .map(node -> new AmqpProxy(node.toString(), frame -> note(frame, wanted)))
            .toList();
  }

  private boolean note(Frame frame, Predicate<String> wanted) {
    if (frame.is(Frame.Kind.ACK) && Queue.isWorkQueue(frame.queue())) {
      frame
          .messageIds()
          .forEach(
              id ->
                  acks.merge(
                      id,
                      List.of(frame.at()),
                      (old, added) -> Stream.concat(old.stream(), added.stream()).toList()));
    }
    return frame.messageIds().isEmpty()
        || frame.messageIds().stream().anyMatch(wanted)
        || isWronglySettled(frame);
  }

  List<AmqpProxy> proxies() {
    return proxies;
  }

  List<Instant> acksOf(String messageId) {
    return acks.getOrDefault(messageId, List.of());
  }

  void forgetAcks(Collection<String> messageIds) {
    messageIds.forEach(acks::remove);
  }

  List<String> wrongSettlements(Instant start) {
    return since(start, Wire::isWronglySettled).stream()
        .map(frame -> "settled twice, cumulatively, on another channel or with a requeue: " + frame)
        .toList();
  }

  private static boolean isWronglySettled(Frame frame) {
    return switch (frame.kind()) {
      case ACK -> frame.multiple() || frame.queue().isEmpty();
      case NACK, REJECT -> frame.multiple() || frame.queue().isEmpty() || frame.requeue();
      default -> false;
    };
  }

  String url() {
    AmqpProxy first = proxies.get(0);
    String hosts = proxies.stream().map(proxy -> "127.0.0.1:" + proxy.port()).collect(joining(","));
    return first.url().replace("127.0.0.1:" + first.port(), hosts);
  }

  List<Frame> since(Instant start, Predicate<Frame> filter) {
    return proxies.stream()
        .flatMap(
            proxy ->
                proxy.frames(frame -> !frame.at().isBefore(start) && filter.test(frame)).stream())
        .toList();
  }

  /** Waits until so many consumers have been opened on each of the queues since {@code start}. */
  void awaitConsumers(Instant start, int count, List<Queue> queues) {
    for (Queue queue : queues) {
      Predicate<Frame> consume =
          frame -> frame.is(Frame.Kind.CONSUME) && frame.queue().equals(queue.toString());
      Patience.until(count + " consumers on " + queue, () -> since(start, consume).size() >= count);
    }
  }

  /** Whether a message that the broker dead-lettered for this reason has been delivered. */
  boolean sawLetter(Instant start, String reason) {
    return !since(start, frame -> reason.equals(deathReason(frame))).isEmpty();
  }

  private static String deathReason(Frame frame) {
    AMQP.BasicProperties properties = frame.properties();
    return properties == null || properties.getHeaders() == null
        ? ""
        : String.valueOf(properties.getHeaders().get("x-first-death-reason"));
  }

  void cut() {
    proxies.forEach(AmqpProxy::cut);
  }

  Fault everywhere(Function<AmqpProxy, Fault> inject) {
    List<Fault> faults = proxies.stream().map(inject).toList();
    return new Fault(() -> faults.forEach(Fault::close));
  }

  @Override
  public void close() {
    proxies.forEach(AmqpProxy::close);
  }
}
