package io.waybill.runtime.text;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.deser.std.JsonNodeDeserializer;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The one reading of JSON: exact numbers, no repeated keys, and the stated limits. */
public final class Json {
  public static final ObjectMapper MAPPER =
      JsonMapper.builder(JsonTokens.FACTORY.copy())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
          .disable(SerializationFeature.WRITE_DURATIONS_AS_TIMESTAMPS)
          .addModules(
              new JavaTimeModule(),
              new Jdk8Module(),
              new SimpleModule("trees").addDeserializer(JsonNode.class, new Trees()))
          .build();

  private static final Pattern FENCED = Pattern.compile("(?s)```[\\w-]*+(.*)```");

  /** Jackson lets an exponent that no decimal can hold out as an unchecked exception. */
  private static final class Trees extends JsonNodeDeserializer {
    private static final long serialVersionUID = 1L;

    @Override
    public JsonNode deserialize(JsonParser parser, DeserializationContext context)
        throws IOException {
      try {
        return super.deserialize(parser, context);
      } catch (NumberFormatException e) {
        throw new JsonParseException(parser, e.getMessage(), e);
      }
    }
  }

  private Json() {}

  /**
   * JSON as a model writes it. The text itself comes first, since a value in it may hold a fence.
   */
  public static JsonNode readFenced(String text) throws JsonProcessingException {
    try {
      return MAPPER.readValue(text, JsonNode.class);
    } catch (JsonProcessingException e) {
      int start = text.indexOf("```");
      Matcher fence = FENCED.matcher(text).region(Math.max(start, 0), text.length());
      if (!fence.lookingAt()) {
        throw e;
      }
      return MAPPER.readValue(fence.group(1), JsonNode.class);
    }
  }

  /** What Jackson found wrong, on one line and without its advice to programmers. */
  public static String problem(Throwable failure) {
    String message =
        failure instanceof JsonProcessingException json
            ? String.valueOf(json.getOriginalMessage())
            : Texts.rootMessage(failure);
    if (message.contains("CTRL-CHAR, code " + (int) JsonTokens.MALFORMED + ")")) {
      return JsonTokens.INVALID_UTF8;
    }
    String advice =
        failure instanceof StreamConstraintsException
            ? ", from `[^`]*`"
            : " \\((start marker|for \\w+ starting|bound as).*|: enable `.*";
    return Texts.oneLine(Texts.error(message).replaceAll(advice, ""));
  }
}
