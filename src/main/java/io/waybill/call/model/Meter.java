package io.waybill.call.model;

import static io.waybill.ledger.models.Calls.UNKNOWN;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.ledger.jobs.Claim;
import io.waybill.ledger.models.Calls.Bill;
import io.waybill.ledger.models.Calls.Call;
import io.waybill.ledger.models.Calls.Outcome;
import java.math.BigDecimal;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Estimates a call's tokens and cost before it is sent, and reads them from its reply. */
final class Meter {
  private static final int BYTES_PER_TOKEN = 4;

  /** No model takes more, and a wild number must not stop the other jobs for days. */
  private static final long MOST_TOKENS = 100_000_000;

  private final @Nullable Prices prices;
  private final long mostReserved;
  private double usualOutput = 256;
  private long replies;

  /** {@code tokenGap} is the seconds that a token takes of the limit, or zero. */
  Meter(@Nullable Prices prices, double tokenGap) {
    this.prices = prices;
    this.mostReserved = tokenGap == 0 ? MOST_TOKENS : (long) Math.ceil(60 / tokenGap);
  }

  Call estimate(Claim claim, Request request) {
    long input = 1 + textBytes(request.json()) / BYTES_PER_TOKEN;
    long stated = statedOutput(request);
    long output = stated > 0 || !request.api().generates() ? stated : usualOutput();
    long tokens = Math.min(input + output, mostReserved);
    return new Call(claim, request.model(), tokens, cost(input, output));
  }

  Bill bill(Request request, Outcome outcome, @Nullable Reply reply) {
    if (outcome == Outcome.UNKNOWN || (reply != null && reply.status() / 100 == 2)) {
      return reply == null ? unknown() : usage(request, reply.json().path("usage"));
    }
    return new Bill(0, 0, 0, cost(0, 0));
  }

  private Bill usage(Request request, JsonNode usage) {
    long input = count(usage, "prompt_tokens", "input_tokens");
    long output =
        request.api().generates() ? count(usage, "completion_tokens", "output_tokens") : 0;
    if (input == UNKNOWN || output == UNKNOWN) {
      return unknown();
    }
    if (request.api().generates()) {
      // Some providers bill reasoning as output, but count it only in the total.
      output = Math.max(output, count(usage, "total_tokens") - input);
      learn(output);
    }
    // OpenAI and Azure count the most that a request asked for, whatever it used.
    long charged = Math.min(input + Math.max(output, statedOutput(request)), mostReserved);
    return new Bill(input, output, charged, cost(input, output));
  }

  private static Bill unknown() {
    return new Bill(UNKNOWN, UNKNOWN, UNKNOWN, null);
  }

  private @Nullable BigDecimal cost(long input, long output) {
    return prices == null ? null : prices.cost(input, output);
  }

  private synchronized long usualOutput() {
    return Math.round(usualOutput);
  }

  /** The mean of the replies so far, and later of about the last twenty. */
  private synchronized void learn(long output) {
    usualOutput += (output - usualOutput) / Math.min(++replies, 20);
  }

  private static long statedOutput(Request request) {
    long each = count(request.json(), "max_completion_tokens", "max_tokens", "max_output_tokens");
    return Math.min(Math.max(each, 0) * Math.max(count(request.json(), "n"), 1), MOST_TOKENS);
  }

  private static long count(JsonNode object, String... names) {
    return Stream.of(names)
        .map(object::path)
        .filter(value -> value.isNumber() && value.doubleValue() >= 0)
        .mapToLong(value -> (long) Math.min(value.doubleValue(), (double) MOST_TOKENS))
        .findFirst()
        .orElse(UNKNOWN);
  }

  /** An inline image costs far fewer tokens than its Base64 would. */
  private static long textBytes(JsonNode json) {
    if (json.isTextual()) {
      return json.textValue().startsWith("data:") ? 0 : json.textValue().getBytes(UTF_8).length;
    }
    return json.valueStream().mapToLong(Meter::textBytes).sum();
  }
}
