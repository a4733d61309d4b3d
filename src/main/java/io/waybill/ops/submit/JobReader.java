package io.waybill.ops.submit;

import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import io.waybill.job.Limits;
import io.waybill.job.payload.JsonCopy;
import io.waybill.job.submit.Input;
import io.waybill.job.submit.NewJob;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.JsonTokens;
import io.waybill.runtime.text.Texts;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * Reads the jobs of one input, one at a time: JSON Lines, one JSON value, or an array. A mistake is
 * a {@link BadInput} that names the input and the line.
 */
public final class JobReader implements Iterator<Input> {
  private final String name;
  private final JobMaker maker;
  private final JsonParser parser;
  private final boolean inArray;
  private @Nullable Input next;
  private boolean ended;

  /** The caller closes {@code source}. */
  public JobReader(String name, InputStream source, JobMaker maker) {
    this(name, source, maker, true);
  }

  private JobReader(String name, InputStream source, JobMaker maker, boolean splitsArray) {
    this.name = Texts.oneLine(name);
    this.maker = maker;
    try {
      BufferedInputStream buffered = new BufferedInputStream(source);
      inArray = splitsArray && isOneArray(buffered);
      parser = JsonTokens.open(buffered);
      if (inArray) {
        parser.nextToken();
      }
    } catch (IOException e) {
      throw new BadInput("cannot read " + this.name + ": " + Json.problem(e));
    }
  }

  /** A whole body as the job {@code id}, even if it is a JSON array. */
  public static NewJob one(String id, byte[] body, JobMaker maker) {
    maker.name(id);
    if (maker.takesPlainText()) {
      return maker.fromBody(body);
    }
    JobReader reader = new JobReader("body", new ByteArrayInputStream(body), maker, false);
    if (!reader.hasNext()) {
      throw new BadInput("the body is empty; send one JSON value");
    }
    NewJob job = reader.next().job();
    if (reader.hasNext()) {
      throw new BadInput(
          reader.next().origin()
              + ": more follows the JSON value; POST many jobs as application/x-ndjson");
    }
    return job;
  }

  @Override
  public boolean hasNext() {
    if (next == null && !ended) {
      next = read();
      ended = next == null;
    }
    return next != null;
  }

  @Override
  public Input next() {
    Input input = hasNext() ? next : null;
    if (input == null) {
      throw new NoSuchElementException();
    }
    next = null;
    return input;
  }

  /** JSON Lines can start with an array too: one that ends on its line, with more after it. */
  private static boolean isOneArray(BufferedInputStream source) throws IOException {
    source.mark(Integer.MAX_VALUE);
    boolean array = false;
    try (JsonParser ahead = JsonTokens.UNCHECKED_KEYS.createParser(source)) {
      ahead.disable(JsonParser.Feature.AUTO_CLOSE_SOURCE);
      array = ahead.nextToken() == JsonToken.START_ARRAY;
      int line = ahead.currentLocation().getLineNr();
      while (array && !ahead.getParsingContext().inRoot()) {
        ahead.nextToken();
        JsonLocation at = ahead.currentLocation();
        if (at.getLineNr() > line
            || Math.max(at.getByteOffset(), at.getCharOffset()) > Limits.MAX_BYTES) {
          return true;
        }
      }
      return array && ahead.nextToken() == null;
    } catch (JsonProcessingException foundAgainWithItsLine) {
      return array;
    } finally {
      source.reset();
      source.mark(0);
    }
  }

  private @Nullable Input read() {
    int line = 0;
    try {
      JsonToken first = parser.nextToken();
      if (first == JsonToken.END_ARRAY && parser.nextToken() != null) {
        throw new BadInput("more follows the array; write one array, or one job on each line");
      } else if (first == null || first == JsonToken.END_ARRAY) {
        return null;
      }
      line = parser.currentTokenLocation().getLineNr();
      return new Input(readJob(), name + ":" + line);
    } catch (BadInput e) {
      throw mistake(line, String.valueOf(e.getMessage()));
    } catch (IOException e) {
      // A missing quote or brace is noticed only on a later line.
      int noticed = parser.currentLocation().getLineNr();
      throw mistake(
          line, Json.problem(e) + (line > 0 && noticed > line ? " (at line " + noticed + ")" : ""));
    }
  }

  private BadInput mistake(int line, String problem) {
    return new BadInput(
        name + ":" + (line > 0 ? line : parser.currentLocation().getLineNr()) + ": " + problem);
  }

  private NewJob readJob() throws IOException {
    if (parser.currentToken() == JsonToken.VALUE_STRING && maker.takesPlainText()) {
      return maker.fromText(parser.getText());
    }
    Map<String, String> ids = new HashMap<>();
    return maker.make(JsonCopy.of(parser, value -> noteField(value, ids)), ids);
  }

  private void noteField(JsonToken value, Map<String, String> ids) throws IOException {
    String field = parser.currentName();
    String use = field == null ? null : maker.useOf(field);
    if (field == null || use == null || value == JsonToken.VALUE_NULL) {
      return;
    }
    if (value != JsonToken.VALUE_STRING && !value.isNumeric()) {
      throw new BadInput(
          "the field '" + field + "' cannot be the " + use + ": it is neither text nor a number");
    }
    String id = parser.getText();
    // Data frames write 7 as 7.0, and that must not make a second job of the same content.
    ids.put(field, value == JsonToken.VALUE_NUMBER_FLOAT ? id.replaceFirst("\\.0+$", "") : id);
  }
}
