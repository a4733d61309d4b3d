package io.waybill.example;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** An example step for the end of a fan-in: summarises summaries. */
public final class Digest {
  /** Takes the results of {@link Summariser}, as JSON values. */
  public Summariser.Summary combine(List<Map<String, Object>> summaries) {
    return new Summariser()
        .summarise(
            Map.of(
                "name",
                joined(summaries, "name", ", "),
                "text",
                joined(summaries, "summary", "\n\n")));
  }

  private static String joined(List<Map<String, Object>> summaries, String field, String between) {
    return summaries.stream()
        .map(each -> each.get(field))
        .filter(Objects::nonNull)
        .map(Object::toString)
        .collect(Collectors.joining(between));
  }
}
