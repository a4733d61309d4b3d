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
import java.util.HashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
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
              + " has a quote that is not closed, text after a closing quote, or too much text; double each quote inside a quoted cell, or give --separator");
    }
  }

  static CsvFile of(TextFile text, FileType type, @Nullable String separator) throws IOException {
    CsvFile file =
        new CsvFile(text, separator == null ? separatorOf(text, type) : named(separator), true);
    // Spreadsheets quote the cells of a TSV, and databases do not.
    CsvFile unquoted = new CsvFile(text, file.separator, false);
    return file.separator == '\t' && file.widths().isEmpty() && unquoted.widths().size() == 1
        ? unquoted
        : file;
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
  private static char separatorOf(TextFile text, FileType type) throws IOException {
    try (BufferedReader reader = text.open()) {
      String hint = takeHint(reader);
      if (hint != null) {
        return named(hint);
      }
    }
    char usual = type == FileType.TSV ? '\t' : ',';
    NavigableMap<Long, List<Character>> byFit = new TreeMap<>();
    for (char each : new char[] {',', ';', '\t', '|'}) {
      long fit = new CsvFile(text, each, true).fit();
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

  /** The numbers of cells in the rows that have several; none if the quotes do not pair. */
  private Set<Integer> widths() throws IOException {
    Set<Integer> widths = new HashSet<>();
    try (RowReader rows = open()) {
      for (Row row; (row = rows.next()) != null; ) {
        if (row.cells().size() > 1 || (!widths.isEmpty() && !row.isEmpty())) {
          widths.add(row.cells().size());
        }
      }
      return widths;
    } catch (BadQuotes e) {
      return Set.of();
    }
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
