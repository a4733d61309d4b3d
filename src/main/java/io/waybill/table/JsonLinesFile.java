package io.waybill.table;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import java.io.IOException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An object on each line. Every field that any of them has is a column. */
final class JsonLinesFile implements RowReader.Source {
  private static final int MAX_FIELDS = 16_384;
  private static final ObjectReader VALUES =
      Json.MAPPER.reader().without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  private final TextFile text;
  private final Set<String> fields = new LinkedHashSet<>();

  JsonLinesFile(TextFile text) {
    this.text = text;
  }

  /** Those of the rows that have been read. */
  List<String> fields() {
    return List.copyOf(fields);
  }

  @Override
  public RowReader open() throws IOException {
    JsonParser parser = VALUES.createParser(text.open());
    return new RowReader() {
      private long line;

      @Override
      public @Nullable Row next() throws IOException {
        try {
          if (parser.nextToken() == null) {
            return null;
          }
          line = Math.max(line + 1, parser.currentTokenLocation().getLineNr());
          return row(line, VALUES.readTree(parser));
        } catch (JsonProcessingException e) {
          throw new BadInput(
              "line " + parser.currentLocation().getLineNr() + " is not JSON: " + Json.problem(e));
        }
      }

      @Override
      public void close() throws IOException {
        parser.close();
      }
    };
  }

  private Row row(long line, JsonNode value) {
    if (!value.isObject()) {
      throw new BadInput("line " + line + " is not a JSON object; put one on each line");
    }
    value.fieldNames().forEachRemaining(fields::add);
    if (fields.size() > MAX_FIELDS) {
      throw new BadInput("it has more than " + MAX_FIELDS + " different fields");
    }
    return new Row(line, fields.stream().map(field -> Cell.of(value.path(field))).toList());
  }
}
