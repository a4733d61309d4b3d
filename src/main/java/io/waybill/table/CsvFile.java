package io.waybill.table;

import de.siegmar.fastcsv.reader.CloseableIterator;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import io.waybill.runtime.text.BadInput;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Cells with a separator between them.
 *
 * @param quoted whether a quote at the start of a cell encloses it
 */
record CsvFile(TextFile text, char separator, boolean quoted) implements RowReader.Source {
  private static final Pattern HINT = Pattern.compile("\"?sep=(.)\"?\\R");

  private static final class BadQuotes extends BadInput {
    private static final long serialVersionUID = 1L;

    BadQuotes(long row) {
      super(
          "row "
              + row
              + " has a quote that is not closed, text after a closing quote, or too much text; double each quote inside a quoted cell, or give --no-quotes or --separator");
    }
  }

  static CsvFile of(TextFile text, FileType type, TableOptions options) throws IOException {
    String given = options.separator();
    Boolean quotes = options.quotes();
    char separator =
        given == null ? separatorOf(text, type, quotes == null || quotes) : named(given);
    return quotes == null && separator == '\t'
        ? tabbed(text)
        : new CsvFile(text, separator, quotes == null || quotes);
  }

  /** Spreadsheets quote the cells of a TSV and databases do not, so both readings are tried. */
  private static CsvFile tabbed(TextFile text) throws IOException {
    CsvFile quoted = new CsvFile(text, '\t', true);
    CsvFile unquoted = new CsvFile(text, '\t', false);
    Shape shape;
    try {
      shape = quoted.shape();
    } catch (BadQuotes e) {
      if (unquoted.shape().even()) {
        return unquoted;
      }
      throw e;
    }
    if (shape.joinedRow() > 0 && unquoted.shape().width() <= shape.width()) {
      throw new BadInput(
          "a quote in row "
              + shape.joinedRow()
              + " joins what may be several cells or rows into one cell; give --no-quotes if quotes are plain text in this file, or else --quotes");
    }
    return quoted;
  }

  private static char named(String separator) {
    if (separator.equalsIgnoreCase("tab") || separator.equals("\\t")) {
      return '\t';
    }
    if (!separator.matches("[^\"\r\n]") || separator.length() != 1) {
      throw new BadInput(
          "--separator is "
              + Columns.quoted(separator)
              + "; give one character, such as ';', or tab");
    }
    return separator.charAt(0);
  }

  /** The one that gives the most rows the same number of cells. */
  private static char separatorOf(TextFile text, FileType type, boolean quoted) throws IOException {
    try (BufferedReader reader = text.open()) {
      String hint = takeHint(reader);
      if (hint != null) {
        return named(hint);
      }
    }
    char usual = type == FileType.TSV ? '\t' : ',';
    NavigableMap<Long, List<Character>> byFit = new TreeMap<>();
    for (char each : new char[] {',', ';', '\t', '|'}) {
      long fit = new CsvFile(text, each, quoted).fit();
      if (each == '\t' && usual == '\t' && new CsvFile(text, each, false).fit() > 0) {
        return usual;
      }
      byFit.computeIfAbsent(fit, key -> new ArrayList<>()).add(each);
    }
    List<Character> best = byFit.lastEntry().getValue();
    if (byFit.lastKey() == 0) {
      return usual;
    } else if (best.size() > 1) {
      throw new BadInput(
          "the cells may be separated by any of "
              + Columns.listed(best.stream().map(c -> c == '\t' ? "tab" : c.toString()).toList())
              + "; say which with --separator");
    }
    return best.get(0);
  }

  /** Grows with the first rows that agree on a number of cells; 0 if most stay in one piece. */
  private long fit() throws IOException {
    List<Integer> widths = new ArrayList<>();
    int titles = 0;
    try (RowReader rows = open()) {
      for (Row row; widths.size() < 50 && (row = rows.next()) != null; ) {
        if (widths.isEmpty() && row.cells().size() == 1) {
          titles += row.isEmpty() ? 0 : 1;
        } else if (!row.isEmpty()) {
          widths.add(row.cells().size());
        }
      }
    } catch (BadQuotes e) {
      // The rows before it still count. If this is the separator, reading will name the row.
    }
    List<Integer> split = widths.stream().filter(width -> width > 1).toList();
    if (split.size() * 2 <= widths.size() || (titles > 0 && split.size() == 1)) {
      return 0;
    }
    long agreeing =
        split.stream().mapToLong(width -> Collections.frequency(split, width)).max().orElse(0);
    // Decimal commas split every row too, but they leave the header whole.
    return 100 * agreeing - Math.min(titles, 99);
  }

  /**
   * How the rows come out in one reading.
   *
   * @param even whether all rows below any titles have {@code width} cells
   * @param joinedRow the first with a cell that holds the separator or, if there is only one
   *     column, a line break; else 0
   */
  private record Shape(int width, boolean even, long joinedRow) {}

  private Shape shape() throws IOException {
    int width = 1;
    boolean even = true;
    long withSeparator = 0;
    long withLines = 0;
    try (RowReader rows = open()) {
      for (Row row; (row = rows.nextFilled()) != null; ) {
        even &= width == 1 || row.cells().size() == width;
        width = Math.max(width, row.cells().size());
        if (withSeparator == 0
            && row.cells().stream().anyMatch(cell -> cell.text().indexOf(separator) >= 0)) {
          withSeparator = row.number();
        }
        if (withLines == 0 && width == 1 && row.text(0).contains("\n")) {
          withLines = row.number();
        }
      }
    }
    return new Shape(width, even, withSeparator == 0 && width == 1 ? withLines : withSeparator);
  }

  /** Reads past a first line such as {@code sep=;}, which Excel obeys and hides. */
  private static @Nullable String takeHint(BufferedReader reader) throws IOException {
    char[] start = new char[12];
    reader.mark(start.length);
    Matcher hint = HINT.matcher(new String(start, 0, Math.max(0, reader.read(start))));
    reader.reset();
    return hint.lookingAt() && reader.skip(hint.end()) > 0 ? hint.group(1) : null;
  }

  @Override
  public RowReader open() throws IOException {
    BufferedReader reader = text.open();
    takeHint(reader);
    CloseableIterator<CsvRecord> records =
        CsvReader.builder()
            .fieldSeparator(separator)
            .quoteCharacter(quoted ? '"' : '\uFFFF')
            .skipEmptyLines(false)
            .allowUnclosedQuote(false)
            .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
            .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
            .maxBufferSize(TextFile.MAX_CHARS)
            .ofCsvRecord(reader)
            .iterator();
    return new RowReader() {
      private long number;

      @Override
      public @Nullable Row next() throws IOException {
        number++;
        try {
          return records.hasNext()
              ? new Row(number, records.next().getFields().stream().map(Cell::of).toList())
              : null;
        } catch (UncheckedIOException e) {
          throw e.getCause();
        } catch (CsvParseException e) {
          throw new BadQuotes(number);
        }
      }

      @Override
      public void close() throws IOException {
        records.close();
      }
    };
  }
}
