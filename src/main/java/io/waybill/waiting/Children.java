package io.waybill.waiting;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.api.PermanentFailure;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.body.Bodies;
import io.waybill.job.JobState;
import io.waybill.job.Limits;
import io.waybill.job.payload.Format;
import io.waybill.job.retry.SentBack;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.ledger.waits.ParkingLedger;
import io.waybill.ledger.waits.ParkingLedger.Child;
import io.waybill.ledger.waits.ParkingLedger.NotDone;
import io.waybill.runtime.text.Json;
import java.lang.reflect.Array;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.BaseStream;
import java.util.stream.IntStream;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** Makes a list into the payloads of an attempt's children, and reads how they have ended. */
public final class Children {
  private static final int PAGE = 1000;

  private final Attempt attempt;
  private final Exchange own;
  private final ParkingLedger ledger;
  private final Bodies bodies;

  Children(Attempt attempt, Exchange own, ParkingLedger ledger, Bodies bodies) {
    this.attempt = attempt;
    this.own = own;
    this.ledger = ledger;
    this.bodies = bodies;
  }

  /** {@code what} names the list in errors. */
  public List<byte[]> payloads(@Nullable Object list, String queue, String what) throws Exception {
    Format format = attempt.clock().waiting(() -> ledger.formatOf(queue));
    List<byte[]> payloads = new ArrayList<>();
    try (ReplyRoom room = new ReplyRoom(attempt.replies(), what)) {
      for (Iterator<?> elements = elements(list); elements.hasNext(); ) {
        if (payloads.size() == Limits.MAX_CHILDREN) {
          throw new PermanentFailure("the " + what + " is longer than the limit of 1,000,000");
        }
        byte[] payload =
            payload(elements.next(), format, "element " + payloads.size() + " of the " + what);
        room.grow(32L + payload.length);
        payloads.add(payload);
      }
    }
    return payloads;
  }

  /**
   * The results of {@code count} children, from the place {@code first} on. With {@code continues},
   * each has its state and error too.
   */
  public List<@Nullable Object> results(int first, int count, boolean continues, ReplyRoom room)
      throws Exception {
    List<@Nullable Object> results = new ArrayList<>();
    while (results.size() < count) {
      for (Child child : page(first + results.size(), Math.min(PAGE, count - results.size()))) {
        if (!continues && child.state() != JobState.DONE) {
          throw new SentBack("one of its children has just been erased or replayed");
        }
        String json = Objects.toString(finished(child).result(), "null");
        // Twice for its characters, and once more for the result that is made of it.
        room.grow(3L * json.length() + (continues ? 300 : 50));
        Object result = ExchangeState.parse(json, room);
        results.add(continues ? described(child, result) : result);
      }
    }
    return results;
  }

  /** The parent's error. Erasure finds a quoted error of the child's by these words. */
  public String failure(String queue, NotDone notDone, boolean quotes) throws Exception {
    Child child = finished(page(notDone.first(), 1).get(0));
    return "its child '%s' in %s is %s%s%s"
        .formatted(
            child.id(),
            queue,
            child.state(),
            notDone.count() == 1 ? "" : ", and " + (notDone.count() - 1) + " more are not done",
            quotes && child.error() != null ? ": " + child.error() : "");
  }

  private List<Child> page(int from, int most) throws Exception {
    List<Child> page = attempt.clock().waiting(() -> ledger.children(attempt.claim(), from, most));
    if (page.isEmpty()) {
      throw new PermanentFailure("its children have been deleted; replay it with --fresh");
    }
    return page;
  }

  private byte[] payload(@Nullable Object element, Format format, String what) throws Exception {
    if (format == Format.BYTES
        && element instanceof byte[] bytes
        && bytes.length <= Limits.MAX_BYTES) {
      return bytes;
    }
    Value value = bodies.value(own, element, what);
    if (!value.isJson() && format != Format.BYTES) {
      throw new PermanentFailure(
          "the " + what + " is bytes that are no text; give that queue format=bytes");
    }
    // As from a job file, a string for a queue of text or bytes stands for its characters.
    return format != Format.JSON && value.isJson() && value.bytes()[0] == '"'
        ? Json.MAPPER.readValue(value.bytes(), String.class).getBytes(UTF_8)
        : value.bytes();
  }

  private static Iterator<?> elements(@Nullable Object body) {
    if (body instanceof Iterable<?> list
        && !(body instanceof Path)
        && !(body instanceof JsonNode node && !node.isArray())) {
      return list.iterator();
    } else if (body instanceof Iterator<?> iterator) {
      return iterator;
    } else if (body instanceof BaseStream<?, ?> stream) {
      return stream.iterator();
    } else if (body != null && body.getClass().isArray() && !(body instanceof byte[])) {
      return IntStream.range(0, Array.getLength(body)).mapToObj(i -> Array.get(body, i)).iterator();
    }
    throw new PermanentFailure(
        "waybill-map: needs a list as the body, and it is "
            + (body == null ? "null" : "a " + body.getClass().getSimpleName()));
  }

  private static Child finished(Child child) {
    if (!child.state().isFinished()) {
      throw new SentBack("one of its children has just been replayed");
    }
    return child;
  }

  private static Map<String, @Nullable Object> described(Child child, @Nullable Object result) {
    Map<String, @Nullable Object> element = new LinkedHashMap<>();
    element.put("state", child.state().toString());
    element.put("result", result);
    element.put("error", child.state() == JobState.DONE ? null : child.error());
    return element;
  }
}
