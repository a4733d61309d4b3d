package io.waybill.ops;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import io.waybill.job.Format;
import io.waybill.job.JsonTokens;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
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
      return new ShownPayload(compact(bytes), "json");
    } catch (IOException | NumberFormatException notJson) {
      return asString(bytes);
    }
  }

  private static ShownPayload asString(byte[] bytes) {
    try {
      return new ShownPayload(
          quoted(UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString()), "text");
    } catch (CharacterCodingException binary) {
      return new ShownPayload(quoted(Base64.getEncoder().encodeToString(bytes)), "base64");
    }
  }

  /** Token by token: as a tree, 16 MiB of small values would take hundreds. */
  private static String compact(byte[] json) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream(json.length);
    try (JsonParser parser = JsonTokens.FACTORY.createParser(json);
        JsonGenerator copy = JsonTokens.FACTORY.createGenerator(out)) {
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
    ByteArrayOutputStream out = new ByteArrayOutputStream(text.length() + 2);
    try (JsonGenerator json = JsonTokens.FACTORY.createGenerator(out)) {
      json.writeString(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toString(UTF_8);
  }
}
