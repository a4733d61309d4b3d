package io.waybill.function.remote;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.job.Limits;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A connection's first message.
 *
 * @param process a secret by which the process is known again
 * @param name for people
 * @param functions by queue
 * @param steps those that it was told to run, and whose outputs have not been answered
 */
record Hello(String process, String name, Map<String, Offer> functions, Set<StepId> steps) {
  private static final int PROTOCOL = 1;
  private static final int MAX_FUNCTIONS = 1000;
  private static final int MAX_SLOTS = 10_000;

  /** {@code options} are the queue's, as text. */
  record Offer(int slots, Map<String, String> options) {}

  record StepId(long run, long call) {}

  static Hello read(Line line, Grant grant) {
    if (!line.type().equals("hello")) {
      throw new BadInput("the first message must be hello");
    } else if (line.number("protocol") != PROTOCOL) {
      throw new BadInput(
          "this worker speaks protocol %d, and the library %d; upgrade the older one"
              .formatted(PROTOCOL, line.number("protocol")));
    } else if (!line.text("process").matches("\\w{32,64}")) {
      throw new BadInput("process must be 32 to 64 random letters and digits");
    }
    JsonNode value = line.tree("value of hello");
    if (value.path("functions").size() > MAX_FUNCTIONS) {
      throw new BadInput("a connection can have at most 1,000 functions");
    }
    Map<String, Offer> functions = new LinkedHashMap<>();
    for (Map.Entry<String, JsonNode> each : value.path("functions").properties()) {
      String queue = grant.checkQueue(Limits.checkQueue(each.getKey()));
      Offer offer = offer(queue, each.getValue());
      Optional.ofNullable(offer.options().get("onDead")).ifPresent(grant::checkQueue);
      functions.put(queue, offer);
    }
    Set<StepId> steps = new HashSet<>();
    value
        .path("steps")
        .forEach(id -> steps.add(new StepId(id.path(0).asLong(), id.path(1).asLong())));
    String name = Texts.oneLine(line.text("name"));
    return new Hello(
        line.text("process"), name.substring(0, Math.min(name.length(), 200)), functions, steps);
  }

  private static Offer offer(String queue, JsonNode given) {
    JsonNode slots = given.path("concurrency");
    if (!slots.isInt() || slots.intValue() < 1 || slots.intValue() > MAX_SLOTS) {
      throw new BadInput(
          "the concurrency of " + queue + " must be a whole number from 1 to 10,000");
    }
    Map<String, String> options = new HashMap<>();
    given.properties().forEach(each -> options.put(each.getKey(), each.getValue().asText()));
    options.remove("concurrency");
    return new Offer(slots.intValue(), options);
  }

  @Override
  public String toString() {
    return name;
  }
}
