package io.waybill.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.waybill.broker.consume.Delivery;
import io.waybill.broker.consume.OfflineChannel;
import io.waybill.consume.OfflineConsumer;
import io.waybill.job.Limits;
import io.waybill.runtime.text.Json;
import io.waybill.testkit.Outcome.Sent;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.camel.RuntimeCamelException;
import org.jspecify.annotations.Nullable;

/**
 * Plays the broker for one queue. Each call makes one delivery, and returns when the worker route
 * has finished with it. A payload that is a {@code String} or {@code byte[]} is sent as it is, and
 * any other as JSON.
 */
public final class TestQueue {
  private final OfflineConsumer worker;
  private final MemoryLedger ledger;
  private final OfflineChannel channel = new OfflineChannel();

  TestQueue(OfflineConsumer worker, MemoryLedger ledger) {
    this.worker = worker;
    this.ledger = ledger;
  }

  /** Submits a job and delivers it. With an id that was used before, it delivers a duplicate. */
  public Outcome deliver(String id, Object payload) {
    return deliver(id, payload, Map.of());
  }

  /** The same, with the sender's headers. */
  public Outcome deliver(String id, Object payload, Map<String, Object> headers) {
    Limits.checkId(id);
    return send(id, headers, bytes(payload), Origin.SUBMIT);
  }

  /** Delivers a message that a plain AMQP client published, of which the ledger knows nothing. */
  public Outcome deliverUnsubmitted(@Nullable String messageId, Object payload) {
    return send(messageId, Map.of(), bytes(payload), Origin.PLAIN_CLIENT);
  }

  /** Delivers a job's message again at once, as the broker does when an ack was lost. */
  public Outcome redeliver(String id) {
    return send(id, Map.of(), ledger.payload(id).join().orElseThrow(), Origin.REDELIVERY);
  }

  /** Skips a pending job's back-off, and delivers it for its next attempt. */
  public Outcome retry(String id) {
    ledger.makeDue(id);
    return send(id, Map.of(), ledger.payload(id).join().orElseThrow(), Origin.SUBMIT);
  }

  /** Runs a dead job again, with its checkpoints. */
  public Outcome replay(String id) {
    ledger.replay(id, /* fresh= */ false);
    return retry(id);
  }

  /** Runs a dead job again, without its checkpoints. */
  public Outcome replayFresh(String id) {
    ledger.replay(id, /* fresh= */ true);
    return retry(id);
  }

  /**
   * Has the database refuse the next {@code count} dispositions. With 1 a result cannot be stored;
   * with 2, nor can that failure.
   */
  public void refuseDispositions(int count) {
    ledger.refuseDispositions(count);
  }

  private enum Origin {
    SUBMIT,
    REDELIVERY,
    PLAIN_CLIENT
  }

  private synchronized Outcome send(
      @Nullable String id, Map<String, Object> headers, byte[] body, Origin origin) {
    AtomicReference<Outcome> settled = new AtomicReference<>();
    Delivery delivery =
        channel.deliver(
            id,
            headers,
            body,
            origin == Origin.REDELIVERY,
            how -> settled.set(ledger.outcome(Sent.valueOf(how.name()))));
    if (origin == Origin.SUBMIT) {
      ledger.submit(delivery.envelope());
    }
    try {
      worker.deliver(delivery);
    } catch (Exception e) {
      throw RuntimeCamelException.wrapRuntimeException(e);
    }
    return Objects.requireNonNullElseGet(settled.get(), () -> ledger.outcome(Sent.NOTHING));
  }

  private static byte[] bytes(Object payload) {
    if (payload instanceof byte[] bytes) {
      return bytes;
    }
    try {
      return payload instanceof String text
          ? text.getBytes(UTF_8)
          : Json.MAPPER.writeValueAsBytes(payload);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
