package io.waybill.runtime.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.util.BufferRecycler;
import com.fasterxml.jackson.core.util.JsonRecyclerPools;
import com.fasterxml.jackson.core.util.RecyclerPool;
import io.waybill.job.Limits;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;

/** The parsers and generators under {@link Json}, apart from its mapper, which is slow to load. */
public final class JsonTokens {
  private static final RecyclerPool<BufferRecycler> BUFFERS = JsonRecyclerPools.newBoundedPool(32);

  public static final JsonFactory FACTORY =
      JsonFactory.builder()
          // By default each thread keeps 35 KiB of buffers, and a call in flight holds a thread.
          .recyclerPool(BUFFERS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limits.MAX_JSON_DEPTH)
                  .maxNumberLength(Limits.MAX_NUMBER_DIGITS)
                  .maxStringLength(Limits.MAX_BYTES)
                  .build())
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(Limits.MAX_JSON_DEPTH).build())
          // Otherwise one of the two values would be dropped without a word.
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  /** For a caller that finds repeated keys itself: Jackson holds 90 bytes for each key to do so. */
  public static final JsonFactory UNCHECKED_KEYS =
      FACTORY
          .rebuild()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .disable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  static final String INVALID_UTF8 = "invalid UTF-8; save or send it as UTF-8";

  /** JSON allows it nowhere, so a parser stops on the very line of the bytes that it stands for. */
  static final char MALFORMED = 21;

  private JsonTokens() {}

  /** Jackson's own decoder takes overlong forms and encoded surrogates, such as C0 AF for "/". */
  public static void checkUtf8(byte[] json) throws IOException {
    if (!Utf8.isValid(json) && isMeantAsUtf8(json)) {
      throw new JsonParseException(INVALID_UTF8);
    }
  }

  /** The same check for a stream, which the caller closes. Keys are not checked. */
  public static JsonParser open(BufferedInputStream source) throws IOException {
    source.mark(4);
    byte[] start = source.readNBytes(4);
    source.reset();
    if (new String(start, UTF_8).startsWith("\uFEFF")) {
      source.skipNBytes(3);
    }
    CharsetDecoder decoder =
        UTF_8
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .replaceWith(String.valueOf(MALFORMED));
    JsonParser parser =
        isMeantAsUtf8(start)
            ? UNCHECKED_KEYS.createParser(new InputStreamReader(source, decoder))
            : UNCHECKED_KEYS.createParser(source);
    return parser.disable(JsonParser.Feature.AUTO_CLOSE_SOURCE);
  }

  /** Jackson knows UTF-16 and UTF-32 by their first bytes, and gives only them a reader. */
  private static boolean isMeantAsUtf8(byte[] start) throws IOException {
    try (JsonParser parser = FACTORY.createParser(start)) {
      return !(parser.getInputSource() instanceof Reader);
    }
  }
}
