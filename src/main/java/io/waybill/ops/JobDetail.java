package io.waybill.ops;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonRawValue;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import io.waybill.job.Format;
import io.waybill.job.Json;
import io.waybill.ledger.CallReports.JobCall;
import io.waybill.ledger.Histories;
import io.waybill.ledger.Listings;
import io.waybill.ledger.Queues;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One job in full.
 *
 * @param failures failed attempts since the submit or the last replay
 * @param payload as JSON text: itself if it is JSON, else a string; see {@code payloadEncoding}
 * @param payloadEncoding {@code json}, {@code text} or {@code base64}; null if it was pruned
 * @param result the JSON text that was committed
 */
public record JobDetail(
    String queue,
    @JsonUnwrapped Listings.JobSummary summary,
    int failures,
    int interruptions,
    @Nullable Instant expiresAt,
    @JsonRawValue @Nullable String headers,
    @JsonRawValue @Nullable String payload,
    @Nullable String payloadEncoding,
    @JsonRawValue @Nullable String result,
    List<Timeline.Entry> timeline,
    List<JobCall> calls) {

  private record Payload(@Nullable String value, @Nullable String encoding) {}

  static JobDetail of(
      Queues.Queue queue, Histories.Job job, List<Histories.Fact> facts, List<JobCall> calls) {
    byte[] bytes = job.payload();
    Payload payload = bytes == null ? new Payload(null, null) : payload(queue.format(), bytes);
    return new JobDetail(
        queue.name(),
        job.summary(),
        job.failures(),
        job.interruptions(),
        job.expiresAt(),
        job.headers(),
        payload.value(),
        payload.encoding(),
        job.result(),
        Timeline.of(job, facts),
        calls);
  }

  /** A job may be dead for the very reason that its payload is not in the queue's format. */
  private static Payload payload(Format format, byte[] bytes) {
    try {
      if (format == Format.JSON) {
        return new Payload(compact(bytes), "json");
      }
    } catch (IOException | NumberFormatException notJson) {
      return payload(Format.TEXT, bytes);
    }
    try {
      return new Payload(
          quoted(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString()), "text");
    } catch (CharacterCodingException binary) {
      return new Payload(quoted(Base64.getEncoder().encodeToString(bytes)), "base64");
    }
  }

  /** Token by token: as a tree, 16 MiB of small values would take hundreds. */
  private static String compact(byte[] json) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream(json.length);
    try (JsonParser parser = Json.MAPPER.createParser(json);
        JsonGenerator copy = Json.MAPPER.createGenerator(out)) {
      do {
        if (parser.nextToken() == null) {
          throw new JsonParseException(parser, "no value");
        }
        copy.copyCurrentEventExact(parser);
      } while (!parser.getParsingContext().inRoot());
      if (parser.nextToken() != null) {
        throw new JsonParseException(parser, "more than one value");
      }
    }
    return out.toString(UTF_8);
  }

  private static String quoted(String text) {
    return new String(Replies.json(text), UTF_8);
  }
}
