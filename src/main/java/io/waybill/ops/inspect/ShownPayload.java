package io.waybill.ops.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.waybill.job.payload.Format;
import io.waybill.job.payload.JsonCopy;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.JsonTokens;
import io.waybill.runtime.text.Utf8;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Base64;

/**
 * A payload as JSON text: itself if it is JSON, else a string.
 *
 * @param encoding {@code json}, {@code text} or {@code base64}
 */
record ShownPayload(String json, String encoding) {
  /** A job may be dead for the very reason that its payload is not in the queue's format. */
  static ShownPayload of(Format format, byte[] bytes) {
    if (format != Format.JSON) {
      return asString(bytes);
    }
    try {
      return new ShownPayload(new String(JsonCopy.of(bytes), UTF_8), "json");
    } catch (IOException | NumberFormatException | BadInput notJson) {
      return asString(bytes);
    }
  }

  private static ShownPayload asString(byte[] bytes) {
    return Utf8.isValid(bytes)
        ? new ShownPayload(quoted(new String(bytes, UTF_8)), "text")
        : new ShownPayload(quoted(Base64.getEncoder().encodeToString(bytes)), "base64");
  }

  private static String quoted(String text) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(text.length() + 2);
    try (JsonGenerator json = JsonTokens.FACTORY.createGenerator(out)) {
      json.writeString(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toString(UTF_8);
  }
}
