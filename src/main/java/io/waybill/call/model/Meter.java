package io.waybill.call.model;

import static io.waybill.ledger.calls.Calls.UNKNOWN;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.call.wire.Reply;
import io.waybill.ledger.calls.Calls.Bill;
import io.waybill.ledger.calls.Calls.Estimate;
import io.waybill.ledger.calls.Calls.Outcome;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Estimates a call's tokens and cost before it is sent, and reads them from its reply. */
final class Meter {
  static final int BYTES_PER_TOKEN = 4;

  /** The tokens that a reply is taken to have until one is known. */
  static final int FIRST_OUTPUT = 256;

  /** No model takes more, and a wild number must not stop the other jobs for days. */
  private static final long MOST_TOKENS = 100_000_000;

  /**
   * Where requests carry audio and files as Base64, which cost far fewer tokens than text would.
   */
  private static final Set<String> BINARY_FIELDS =
      Set.of("input_audio", "file_data", "inline_data");

  private final PriceList prices;
  private final long mostReserved;
  private double usualOutput = FIRST_OUTPUT;
  private long replies;

  /** {@code tokenGap} is the seconds that a token takes of the limit, or zero. */
  Meter(PriceList prices, double tokenGap) {
    this.prices = prices;
    this.mostReserved = tokenGap == 0 ? MOST_TOKENS : (long) Math.ceil(60 / tokenGap);
  }

  Estimate estimate(Prompt prompt, String step) {
    long input = 1 + textBytes(prompt.json()) / BYTES_PER_TOKEN;
    long stated = statedOutput(prompt);
    long output = stated > 0 || !prompt.api().generates() ? stated : usualOutput();
    return new Estimate(
        Math.min(input + output, mostReserved), cost(prompt, input, 0, 0, output), step);
  }

  /** {@code typical} is false for a probe, whose short reply says nothing of the jobs'. */
  Bill bill(Prompt prompt, Outcome outcome, @Nullable Reply reply, boolean typical) {
    boolean served = reply != null && reply.status() / 100 == 2;
    if (reply != null && served && reply.json().hasNonNull("usage")) {
      return usage(prompt, reply.json().path("usage"), typical);
    }
    boolean mayBePaid =
        outcome == Outcome.UNKNOWN
            || (served
                && (outcome == Outcome.OK
                    || outcome == Outcome.UNUSABLE
                    || outcome == Outcome.FAILED));
    return mayBePaid
        ? new Bill(UNKNOWN, UNKNOWN, UNKNOWN, null)
        : new Bill(0, 0, 0, cost(prompt, 0, 0, 0, 0));
  }

  private Bill usage(Prompt prompt, JsonNode usage, boolean typical) {
    long input = count(usage, "prompt_tokens", "input_tokens");
    long output = prompt.api().generates() ? count(usage, "completion_tokens", "output_tokens") : 0;
    BigDecimal stated = statedCost(usage);
    if (input == UNKNOWN || output == UNKNOWN) {
      return new Bill(UNKNOWN, UNKNOWN, UNKNOWN, stated);
    }
    if (prompt.api().generates()) {
      // Some providers bill reasoning as output, but count it only in the total.
      output = Math.max(output, count(usage, "total_tokens") - input);
      if (typical) {
        learn(output);
      }
    }
    JsonNode details =
        usage.path(
            usage.has("input_tokens_details") ? "input_tokens_details" : "prompt_tokens_details");
    long cached =
        Math.max(
            0,
            Math.max(
                count(details, "cached_tokens"),
                count(usage, "cached_tokens", "prompt_cache_hit_tokens")));
    long written =
        Math.max(
            0, Math.max(count(details, "cache_write_tokens"), count(usage, "cache_write_tokens")));
    // OpenAI and Azure count the most that a request asked for, whatever it used.
    long charged = Math.min(input + Math.max(output, statedOutput(prompt)), mostReserved);
    return new Bill(
        input,
        output,
        charged,
        stated != null ? stated : cost(prompt, input, cached, written, output));
  }

  /** With the user's own key for the provider behind it, OpenRouter's cost is only its fee. */
  private static @Nullable BigDecimal statedCost(JsonNode usage) {
    JsonNode cost = usage.path("cost");
    BigDecimal stated = amount(cost.isObject() ? cost.path("total_cost") : cost);
    if (!usage.path("is_byok").asBoolean()) {
      return stated;
    }
    BigDecimal upstream = amount(usage.path("cost_details").path("upstream_inference_cost"));
    return upstream == null || stated == null ? upstream : upstream.add(stated);
  }

  /** Bounded, since the ledger would refuse 1e999999. */
  private static @Nullable BigDecimal amount(JsonNode cost) {
    return cost.isNumber() && cost.doubleValue() >= 0 && cost.doubleValue() < 1e9
        ? BigDecimal.valueOf(cost.doubleValue()).setScale(12, RoundingMode.HALF_UP)
        : null;
  }

  private @Nullable BigDecimal cost(
      Prompt prompt, long input, long cached, long written, long output) {
    Prices known = prices.of(prompt.model());
    return known == null ? null : known.cost(input, cached, written, output);
  }

  private synchronized long usualOutput() {
    return Math.round(usualOutput);
  }

  /** The mean of the replies so far, and later of about the last twenty. */
  private synchronized void learn(long output) {
    usualOutput += (output - usualOutput) / Math.min(++replies, 20);
  }

  private static long statedOutput(Prompt prompt) {
    long each = count(prompt.json(), "max_completion_tokens", "max_tokens", "max_output_tokens");
    return Math.min(Math.max(each, 0) * Math.max(count(prompt.json(), "n"), 1), MOST_TOKENS);
  }

  private static long count(JsonNode object, String... names) {
    return Stream.of(names)
        .map(object::path)
        .filter(value -> value.isNumber() && value.doubleValue() >= 0)
        .mapToLong(value -> (long) Math.min(value.doubleValue(), (double) MOST_TOKENS))
        .findFirst()
        .orElse(UNKNOWN);
  }

  private static long textBytes(JsonNode json) {
    if (json.isTextual()) {
      return json.textValue().startsWith("data:") ? 0 : json.textValue().getBytes(UTF_8).length;
    } else if (json.isObject()) {
      return json.propertyStream()
          .filter(field -> !BINARY_FIELDS.contains(field.getKey()))
          .mapToLong(field -> textBytes(field.getValue()))
          .sum();
    }
    return json.valueStream().mapToLong(Meter::textBytes).sum();
  }
}
