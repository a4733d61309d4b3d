package io.waybill.ops.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectReader;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.waybill.job.Limits;
import io.waybill.job.payload.JsonCopy;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.JsonTokens;
import io.waybill.runtime.text.Replies;
import io.waybill.table.Columns;
import io.waybill.table.Table;
import io.waybill.table.TableWriter;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Result lines as a file. In a table, each field of a result is a column. The lines wait in a
 * temporary file, since the last of them may bring a new one.
 */
public final class ResultFile implements AutoCloseable {
  /** With more than this, the fields are data rather than columns. */
  private static final int MAX_FIELDS = 1000;

  private static final String RESULT = "result";

  /** A line is one level deeper than its result, which may be at the limit. */
  private static final ObjectReader LINES =
      Json.MAPPER
          .readerFor(JsonNode.class)
          .without(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .with(
              JsonTokens.UNCHECKED_KEYS
                  .rebuild()
                  .streamReadConstraints(
                      JsonTokens.FACTORY
                          .streamReadConstraints()
                          .rebuild()
                          .maxNestingDepth(Limits.MAX_JSON_DEPTH + 1)
                          .build())
                  .build());

  /**
   * A line's fields, and those of its result if that is an object. What they hold is left as text,
   * since a tree of a large result could take a worker's heap.
   */
  private record Line(ObjectNode own, @Nullable ObjectNode ofResult) {
    static Line read(JsonParser line) throws IOException {
      ObjectNode own = Json.MAPPER.createObjectNode();
      ObjectNode ofResult = null;
      for (String name; (name = line.nextFieldName()) != null; ) {
        boolean isObject = line.nextToken() == JsonToken.START_OBJECT;
        own.set(name, flat(line));
        if (isObject) {
          ofResult = fieldsOf(own.get(name).asText());
        }
      }
      return new Line(own, ofResult);
    }

    private static ObjectNode fieldsOf(String object) throws IOException {
      ObjectNode fields = Json.MAPPER.createObjectNode();
      try (JsonParser parser = LINES.createParser(object)) {
        parser.nextToken();
        for (String name;
            fields.size() <= MAX_FIELDS && (name = parser.nextFieldName()) != null; ) {
          parser.nextToken();
          fields.set(name, flat(parser));
        }
      }
      return fields;
    }

    private static JsonNode flat(JsonParser value) throws IOException {
      return value.currentToken().isStructStart()
          ? TextNode.valueOf(new String(JsonCopy.of(value, any -> {}), UTF_8))
          : LINES.readTree(value);
    }
  }

  private final Path file;
  private final boolean flat;

  /** The fields of a line that come before those of its result. */
  private final List<String> leading;

  private final Path spool;
  private final OutputStream lines;
  private final Set<String> fields = new LinkedHashSet<>();
  private boolean hasOtherResults;

  private ResultFile(Path file, ResultLines.Form form) throws IOException {
    leading = form == ResultLines.Form.ALL ? List.of("id", "state", "error") : List.of("id");
    this.file = file;
    this.flat = Table.isTable(file);
    // A name that cannot be written is refused before the ledger is read.
    TableWriter.toFile(file, null, List.of()).close();
    spool = Files.createTempFile("waybill-results", ".jsonl");
    spool.toFile().deleteOnExit();
    lines = new BufferedOutputStream(Files.newOutputStream(spool));
  }

  /** Writes every page, in the format that the name gives, and counts the jobs that were pruned. */
  public static long write(Path file, ResultLines.Form form, LongFunction<ResultLines> pages)
      throws IOException {
    try (ResultFile results = new ResultFile(file, form)) {
      long pruned = ResultLines.forEach(pages, results::add);
      results.commit();
      return pruned;
    }
  }

  private void add(Object line) {
    try {
      byte[] json = Replies.json(line);
      lines.write(json);
      lines.write('\n');
      if (flat && fields.size() <= MAX_FIELDS) {
        try (JsonParser parser = LINES.createParser(json)) {
          parser.nextToken();
          Line read = Line.read(parser);
          hasOtherResults |=
              read.ofResult() == null && read.own().path("state").asText("done").equals("done");
          Optional.ofNullable(read.ofResult())
              .ifPresent(result -> result.fieldNames().forEachRemaining(fields::add));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void commit() throws IOException {
    lines.close();
    if (!flat) {
      TableWriter.copy(spool, file);
      return;
    }
    List<String> spread = fields.size() > MAX_FIELDS ? List.of() : List.copyOf(fields);
    boolean whole = hasOtherResults || spread.isEmpty();
    List<String> names = new ArrayList<>(leading);
    if (whole) {
      names.add(RESULT);
    }
    spread.forEach(field -> names.add(Columns.of(names).unused(field)));
    try (TableWriter table = TableWriter.toFile(file, null, names);
        JsonParser each = LINES.createParser(spool.toFile())) {
      while (each.nextToken() != null) {
        Line line = Line.read(each);
        JsonNode result = Objects.requireNonNullElse(line.ofResult(), MissingNode.getInstance());
        List<JsonNode> cells = new ArrayList<>(leading.stream().map(line.own()::path).toList());
        if (whole) {
          cells.add(
              result.isObject() && !spread.isEmpty()
                  ? MissingNode.getInstance()
                  : line.own().path(RESULT));
        }
        spread.forEach(field -> cells.add(result.path(field)));
        table.write(null, cells);
      }
      table.commit();
    }
  }

  @Override
  public void close() throws IOException {
    lines.close();
    Files.deleteIfExists(spool);
  }
}
