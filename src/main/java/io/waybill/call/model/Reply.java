package io.waybill.call.model;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.MissingNode;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.Texts;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a server answered, read in the ways that the providers write it. It holds no key. */
final class Reply {
  private static final ObjectReader READER =
      Json.MAPPER.copy().disable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION).reader();
  private static final int MAX_QUOTED_CHARS = 1000;

  /** A shorter key is a stand-in such as "ollama", and may be a word of a good reply. */
  private static final int SHORTEST_SECRET = 12;

  /** Hiding a shorter one would only garble messages and request ids. */
  private static final int SHORTEST_KEY = 4;

  private final int status;
  private final HttpHeaders headers;
  private final @Nullable String key;
  private final String text;
  private final JsonNode json;

  Reply(int status, HttpHeaders headers, String body, @Nullable String key) {
    this.status = status;
    this.headers = headers;
    this.key = key;
    this.text = key != null && key.length() >= SHORTEST_SECRET ? hide(body, key) : body;
    this.json = parse(text);
  }

  static String hide(String text, @Nullable String key) {
    return key == null || key.length() < SHORTEST_KEY
        ? text
        : text.replace(key, "***").replace(key.replace("/", "\\/"), "***");
  }

  int status() {
    return status;
  }

  /** A missing node if the body is not JSON. */
  JsonNode json() {
    return json;
  }

  @Nullable String requestId() {
    return Stream.of("x-request-id", "apim-request-id", "request-id")
        .flatMap(name -> headers.firstValue(name).stream())
        .findFirst()
        .map(this::quote)
        .orElse(null);
  }

  /** An error's {@code type} and {@code code}. */
  Stream<String> errorCodes() {
    return Stream.of(error().path("type").asText(""), error().path("code").asText(""));
  }

  /** The provider's own words. Ollama's error can be a plain string. */
  String message() {
    return quote(
        Stream.of(error(), error().path("message"), json.path("detail"))
            .filter(JsonNode::isTextual)
            .map(JsonNode::textValue)
            .findFirst()
            .orElse(text));
  }

  /** The server's text, made fit for an error or the ledger. */
  String quote(String said) {
    String safe = hide(said, key).strip();
    return Texts.storable(
        safe.length() > MAX_QUOTED_CHARS ? safe.substring(0, MAX_QUOTED_CHARS) + "..." : safe);
  }

  /** How long the server asks its clients to stay away. */
  Optional<Duration> retryAfter() {
    return header("retry-after-ms", 1)
        .or(() -> header("retry-after", 1000))
        .or(
            () ->
                date("retry-after")
                    // By the server's own clock, which may differ from this one.
                    .map(end -> Duration.between(date("date").orElseGet(Instant::now), end)));
  }

  /** Older vLLM releases put the error's fields at the top. */
  private JsonNode error() {
    return json.hasNonNull("error") ? json.path("error") : json;
  }

  private Optional<Duration> header(String name, int unitMillis) {
    return headers
        .firstValue(name)
        .filter(value -> value.matches("\\d{1,12}(\\.\\d+)?"))
        .map(value -> Duration.ofMillis((long) Math.ceil(Double.parseDouble(value) * unitMillis)));
  }

  private Optional<Instant> date(String name) {
    try {
      return headers
          .firstValue(name)
          .map(date -> ZonedDateTime.parse(date, DateTimeFormatter.RFC_1123_DATE_TIME).toInstant());
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }

  private static JsonNode parse(String text) {
    try {
      return READER.readTree(text);
    } catch (JsonProcessingException | NumberFormatException e) {
      return MissingNode.getInstance();
    }
  }
}
