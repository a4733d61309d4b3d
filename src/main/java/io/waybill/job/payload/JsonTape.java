package io.waybill.job.payload;

import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.waybill.runtime.text.JsonTokens;
import java.io.IOException;
import java.io.Writer;
import java.nio.CharBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * One JSON value that can be walked in any order, in about the room of its text; a tree takes up to
 * thirty times that. A token is named by its position. It is a character for its kind and, unless
 * it opens or closes something, its length and text.
 */
final class JsonTape {
  static final char OBJECT = '{';
  static final char ARRAY = '[';
  static final char NUMBER = '#';
  private static final char STRING = '"';
  private static final char WORD = '!';
  private static final char KEY = ':';
  private static final char CLOSE = ')';

  /** Set in each 7 bits of a length but the last. Up to 255, a character takes only one byte. */
  private static final int MORE = 0x80;

  private final StringBuilder tape;

  /** Takes a long string in the parser's pieces, which {@code getText()} would copy twice. */
  private final Writer appender =
      new Writer() {
        @Override
        public void write(char[] chars, int from, int length) {
          tape.append(chars, from, length);
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
      };

  /** Without {@code texts}, it keeps only keys. A repeated one is found by {@link #keys}. */
  JsonTape(byte[] json, boolean texts) throws IOException {
    tape = new StringBuilder(texts ? json.length + json.length / 2 + 4 : 16);
    try (JsonParser parser = JsonTokens.UNCHECKED_KEYS.createParser(json)) {
      do {
        JsonToken token = parser.nextToken();
        if (token == null) {
          throw new JsonParseException(parser, "no value");
        } else if (token.isStructStart()) {
          tape.append(token == JsonToken.START_OBJECT ? OBJECT : ARRAY);
        } else if (token.isStructEnd()) {
          tape.append(CLOSE);
        } else if (texts || token == JsonToken.FIELD_NAME) {
          append(token, parser);
        } else {
          tape.append(WORD).append('\0');
        }
      } while (!parser.getParsingContext().inRoot());
      if (parser.nextToken() != null) {
        throw new JsonParseException(parser, "more than one value");
      }
    }
  }

  private void append(JsonToken token, JsonParser parser) throws IOException {
    tape.append(
        switch (token) {
          case FIELD_NAME -> KEY;
          case VALUE_STRING -> STRING;
          case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> NUMBER;
          default -> WORD;
        });
    int length = parser.getTextLength();
    parser.streamReadConstraints().validateStringLength(length);
    for (; length >= MORE; length >>= 7) {
      tape.append((char) (length % MORE + MORE));
    }
    tape.append((char) length);
    parser.getText(appender);
  }

  char kind(int token) {
    return tape.charAt(token);
  }

  CharSequence text(int token) {
    return CharBuffer.wrap(tape, textStart(token), next(token));
  }

  private int textStart(int token) {
    int at = token + 1;
    while (tape.charAt(at) >= MORE) {
      at++;
    }
    return at + 1;
  }

  private int compareTexts(int one, int other) {
    return tape.substring(textStart(one), next(one))
        .compareTo(tape.substring(textStart(other), next(other)));
  }

  /** The token that follows. */
  int next(int token) {
    char kind = kind(token);
    int at = token + 1;
    if (kind == OBJECT || kind == ARRAY || kind == CLOSE) {
      return at;
    }
    int length = 0;
    for (int shift = 0, part = MORE; part >= MORE; shift += 7) {
      part = tape.charAt(at++);
      length |= (part % MORE) << shift;
    }
    return at + length;
  }

  int size(int array) {
    int size = 0;
    for (int at = next(array); kind(at) != CLOSE; at = after(at)) {
      size++;
    }
    return size;
  }

  /** The token that follows the whole of a value. */
  int after(int value) {
    int at = value;
    int depth = 0;
    do {
      char kind = kind(at);
      depth += kind == OBJECT || kind == ARRAY ? 1 : kind == CLOSE ? -1 : 0;
      at = next(at);
    } while (depth > 0);
    return at;
  }

  /** An object's keys, sorted. Each one's value is the next token. */
  List<Integer> keys(int object) throws JsonParseException {
    List<Integer> keys = new ArrayList<>();
    for (int at = next(object); kind(at) != CLOSE; at = after(next(at))) {
      keys.add(at);
    }
    keys.sort(this::compareTexts);
    for (int i = 1; i < keys.size(); i++) {
      if (compareTexts(keys.get(i - 1), keys.get(i)) == 0) {
        throw new JsonParseException("Duplicate field '" + text(keys.get(i)) + "'");
      }
    }
    return keys;
  }

  void refuseRepeatedKeys() throws JsonParseException {
    for (int at = 0; at < tape.length(); at = next(at)) {
      if (kind(at) == OBJECT) {
        var unused = keys(at);
      }
    }
  }
}
