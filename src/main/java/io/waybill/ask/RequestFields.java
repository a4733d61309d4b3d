package io.waybill.ask;

import io.waybill.runtime.text.BadInput;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields that options add to each request of a question, each as JSON or else as text. */
public final class RequestFields {
  /** Those that have an option of their own, which a field would silently lose to. */
  private static final Map<String, String> TAKEN =
      Map.of("model", "--model", "messages", "--prompt and --system", "input", "--prompt");

  /** Sorted, so that the order of the options makes no new question. */
  private final SortedMap<String, String> values = new TreeMap<>();

  /** Each of {@code others} is {@code NAME=VALUE}. */
  public RequestFields(
      @Nullable Integer maxTokens, @Nullable BigDecimal temperature, List<String> others) {
    if (maxTokens != null) {
      if (maxTokens < 1) {
        throw new BadInput("--max-tokens takes a number above zero");
      }
      add("max_tokens", maxTokens.toString());
    }
    if (temperature != null) {
      if (temperature.signum() < 0) {
        throw new BadInput("--temperature takes a number that is not below zero");
      }
      add("temperature", temperature.stripTrailingZeros().toString());
    }
    for (String other : others) {
      String[] parts = other.split("=", 2);
      if (parts.length < 2 || !parts[0].matches("[\\w-]+")) {
        throw new BadInput(
            "--field is '"
                + other
                + "'; give NAME=VALUE, such as seed=7, and JSON as the value of a nested field");
      }
      add(parts[0], parts[1]);
    }
  }

  private void add(String name, String value) {
    if (TAKEN.containsKey(name)) {
      throw new BadInput("--field cannot set " + name + "; use " + TAKEN.get(name));
    } else if (values.put(name, value) != null) {
      throw new BadInput("the request's field " + name + " is given twice");
    }
  }

  Map<String, String> values() {
    return Collections.unmodifiableMap(values);
  }

  /** The most tokens that a reply can have. */
  long replyLimit() {
    return Stream.of("max_tokens", "max_completion_tokens", "max_output_tokens")
        .map(name -> values.getOrDefault(name, ""))
        .filter(value -> value.matches("\\d{1,18}"))
        .mapToLong(Long::parseLong)
        .min()
        .orElse(Long.MAX_VALUE);
  }
}
