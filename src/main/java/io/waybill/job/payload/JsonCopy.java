package io.waybill.job.payload;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.util.ByteArrayBuilder;
import io.waybill.job.Limits;
import io.waybill.runtime.text.JsonTokens;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Compact JSON with numbers as written. It goes token by token: as a tree, 16 MiB of small values
 * would take hundreds.
 */
public final class JsonCopy {
  /** Sees the first token of each value directly inside the one that is copied. */
  public interface Members {
    void see(JsonToken value) throws IOException;
  }

  private JsonCopy() {}

  /** The one value in {@code json}. */
  public static byte[] of(byte[] json) throws IOException {
    JsonTokens.checkUtf8(json);
    try (JsonParser parser = JsonTokens.UNCHECKED_KEYS.createParser(json)) {
      if (parser.nextToken() == null) {
        throw new JsonParseException(parser, "no value");
      }
      byte[] copy = of(parser, value -> {});
      if (parser.nextToken() != null) {
        throw new JsonParseException(parser, "more than one value");
      }
      return copy;
    }
  }

  /** The value that starts at the parser's token. One past the size limit is never held whole. */
  public static byte[] of(JsonParser parser, Members members) throws IOException {
    KeyHashes keys = new KeyHashes();
    byte[] copy = tokens(parser, members, keys);
    if (keys.mayRepeat()) {
      new JsonTape(copy, /* texts= */ false).refuseRepeatedKeys();
    }
    return copy;
  }

  /** A field of an object, as JSON text. As a tree, a large value could take the whole heap. */
  public static @Nullable String field(String json, String name) throws IOException {
    try (JsonParser parser = JsonTokens.UNCHECKED_KEYS.createParser(json)) {
      parser.nextToken();
      for (String key; (key = parser.nextFieldName()) != null; parser.skipChildren()) {
        parser.nextToken();
        if (key.equals(name)) {
          return new String(of(parser, value -> {}), UTF_8);
        }
      }
      return null;
    }
  }

  private static byte[] tokens(JsonParser parser, Members members, KeyHashes keys)
      throws IOException {
    ByteArrayBuilder bytes = new ByteArrayBuilder();
    try (JsonGenerator copy = JsonTokens.FACTORY.createGenerator(bytes)) {
      int depth = 0;
      do {
        JsonToken token = parser.currentToken();
        if (depth == 1 && token != JsonToken.FIELD_NAME && !token.isStructEnd()) {
          members.see(token);
        }
        switch (token) {
          case START_OBJECT -> keys.open();
          case FIELD_NAME -> keys.add(parser.currentName());
          case END_OBJECT -> keys.close();
          case VALUE_NUMBER_FLOAT -> checkExponent(parser);
          default -> {}
        }
        if (token.isNumeric()) {
          copy.writeNumber(parser.getText());
        } else {
          copy.copyCurrentEvent(parser);
        }
        Limits.checkSize("payload", (long) bytes.size() + copy.getOutputBuffered());
        depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
      } while (depth > 0 && parser.nextToken() != null);
    }
    return bytes.toByteArray();
  }

  /** Refuses here one that no worker could read. */
  private static void checkExponent(JsonParser parser) throws IOException {
    try {
      parser.getDecimalValue();
    } catch (NumberFormatException e) {
      throw new JsonParseException(parser, e.getMessage(), e);
    }
  }
}
