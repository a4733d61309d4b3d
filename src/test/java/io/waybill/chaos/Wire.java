package io.waybill.chaos;

import static java.util.stream.Collectors.joining;

import com.rabbitmq.client.AMQP;
import io.waybill.support.AmqpProxy;
import io.waybill.support.Fault;
import io.waybill.support.Frame;
import io.waybill.support.Patience;
import java.net.URI;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** Everything between Waybill and the broker: one recording proxy for each node. */
record Wire(List<AmqpProxy> proxies) implements AutoCloseable {
  static Wire to(List<URI> nodes) {
    return new Wire(nodes.stream().map(node -> new AmqpProxy(node.toString())).toList());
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
