package io.waybill.broker.connection;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.rabbitmq.client.LongString;
import io.waybill.runtime.text.Json;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Reads AMQP headers, any of which can have any type. */
public final class Headers {
  /** The lowest that a quorum queue takes for high, and above what an unset one counts as. */
  public static final int HIGH_PRIORITY = 5;

  public static final String DISPATCH = "waybill-dispatch";

  /** Ties a returned message to its confirm, which AMQP does not do. */
  public static final String CONFIRM = "waybill-confirm";

  private static final Set<String> NOT_THE_SENDERS =
      Set.of(DISPATCH, CONFIRM, "x-delivery-count", "x-acquired-count");

  /** The client refuses a table or an array that lies deeper. A header's own value lies at 1. */
  static final int MAX_DEPTH = 32;

  private Headers() {}

  public static int dispatch(@Nullable Map<String, Object> headers) {
    return headers != null && headers.get(DISPATCH) instanceof Integer number ? number : 0;
  }

  public static String deathReason(@Nullable Map<String, Object> headers, String queue) {
    if (headers != null && headers.get("x-death") instanceof List<?> deaths) {
      // The latest comes first.
      for (Object entry : deaths) {
        if (entry instanceof Map<?, ?> death && queue.equals(String.valueOf(death.get("queue")))) {
          return death.get("reason") instanceof LongString reason ? reason.toString() : "unknown";
        }
      }
    }
    return "unknown";
  }

  public static @Nullable String sendersAsJson(@Nullable Map<String, Object> headers) {
    if (headers == null || NOT_THE_SENDERS.containsAll(headers.keySet())) {
      return null;
    }
    Map<String, @Nullable Object> senders = table(headers, 1);
    senders.keySet().removeAll(NOT_THE_SENDERS);
    try {
      return Json.MAPPER.writeValueAsString(senders);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Map<String, @Nullable Object> table(Map<?, ?> table, int depth) {
    Map<String, @Nullable Object> plain = new TreeMap<>();
    table.forEach((name, value) -> plain.put(String.valueOf(name), plain(value, depth)));
    return plain;
  }

  @SuppressWarnings("JavaUtilDate") // The client's type for a timestamp.
  private static @Nullable Object plain(@Nullable Object value, int depth) {
    if (depth > MAX_DEPTH) {
      return "(nested deeper than " + MAX_DEPTH + ")";
    } else if (value instanceof Map<?, ?> table) {
      return table(table, depth + 1);
    } else if (value instanceof List<?> array) {
      List<@Nullable Object> plain = new ArrayList<>();
      array.forEach(element -> plain.add(plain(element, depth + 1)));
      return plain;
    } else if (value instanceof Date date) {
      return Instant.ofEpochMilli(date.getTime()).toString();
    }
    return value instanceof LongString ? value.toString() : value;
  }
}
