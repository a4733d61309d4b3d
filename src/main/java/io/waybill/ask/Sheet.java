package io.waybill.ask;

import io.waybill.job.Limits;
import io.waybill.runtime.text.BadInput;
import io.waybill.table.Row;
import io.waybill.table.Rows;
import io.waybill.table.Table;
import io.waybill.table.Template;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** A table's rows as one question's requests. Only their keys are kept in memory. */
public final class Sheet {
  /** {@code request} is null if the row has nothing in the prompt's columns. */
  record Entry(Row row, @Nullable RowRequest request) {}

  /** How many rows make one request, and its size. */
  record Weight(int rows, int bytes) {}

  private final Table table;
  private final Template template;
  private final long limit;
  private final Map<String, Integer> columns = new HashMap<>();
  private final Map<UUID, Weight> requests = new HashMap<>();

  /** The places of the sample's rows among those that have something to ask; null takes all. */
  private final @Nullable Set<Long> sample;

  private long rows;
  private long emptyRows;

  /**
   * Takes the first {@code limit} rows, or a sample of those that are not empty. Refuses an unknown
   * column, and a row that can be no job.
   */
  public Sheet(Table table, Question question, long limit, @Nullable Long sampleSize) {
    this.table = table;
    this.template = question.template();
    this.limit = limit;
    try {
      template.fields().forEach(field -> columns.put(field, table.columns().indexOf(field)));
    } catch (BadInput e) {
      throw new BadInput("the prompt does not fit the table: " + e.getMessage());
    }
    sample = sampleSize == null ? null : Sample.of(rowsToAsk(), sampleSize);
    try (Stream<Entry> all = entries()) {
      all.forEach(this::count);
    }
  }

  /** A new pass over the file, to be closed. */
  Stream<Entry> entries() {
    Stream<Row> taken = pass();
    Set<Long> chosen = sample;
    if (chosen != null) {
      AtomicLong place = new AtomicLong();
      taken = taken.filter(row -> asksSomething(row) && chosen.contains(place.getAndIncrement()));
    }
    return taken.map(row -> new Entry(row, request(row)));
  }

  private Stream<Row> pass() {
    Rows pass = table.rows();
    return StreamSupport.stream(
            Spliterators.spliteratorUnknownSize(pass, Spliterator.ORDERED), false)
        .onClose(pass::close)
        .limit(limit);
  }

  private long rowsToAsk() {
    try (Stream<Row> all = pass()) {
      return all.filter(this::asksSomething).count();
    }
  }

  private boolean asksSomething(Row row) {
    return !columns.values().stream().map(row::text).allMatch(Sheet::showsNothing);
  }

  Table table() {
    return table;
  }

  List<UUID> keys() {
    return List.copyOf(requests.keySet());
  }

  Weight weight(UUID key) {
    return Objects.requireNonNull(requests.get(key));
  }

  long rows() {
    return rows;
  }

  long emptyRows() {
    return emptyRows;
  }

  private @Nullable RowRequest request(Row row) {
    if (!asksSomething(row)) {
      return null;
    }
    return RowRequest.of(
        template.render(field -> row.text(Objects.requireNonNull(columns.get(field)))));
  }

  /** A cell that was pasted from a web page may hold only a no-break space. */
  private static boolean showsNothing(String cell) {
    return cell.codePoints().allMatch(c -> Character.isWhitespace(c) || Character.isSpaceChar(c));
  }

  private void count(Entry entry) {
    rows++;
    RowRequest request = entry.request();
    if (request == null) {
      emptyRows++;
      return;
    }
    Limits.checkSize("prompt of row " + entry.row().number(), request.payload().length);
    requests.merge(
        request.key(),
        new Weight(1, request.payload().length),
        (same, one) -> new Weight(same.rows() + 1, same.bytes()));
  }
}
