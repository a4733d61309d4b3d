package io.waybill.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import java.util.regex.Pattern;

/** UTF-8, with an apostrophe before each cell that a spreadsheet would run as a formula. */
final class CsvRowWriter implements RowWriter {
  private static final Pattern FORMULA = Pattern.compile("[\\s\\p{Z}]*+[-+=@]");

  /** A signed amount, a telephone number or a dash: there is no operator, name or call in it. */
  private static final Pattern HARMLESS =
      Pattern.compile("\\h*+(?:[-+][\\d.,'%\\h\\p{Sc}]*+(?:[eE][-+]?\\d++)?|-++)");

  private final CsvWriter csv;

  /** Excel takes a file with no byte order mark for one in a legacy encoding. */
  CsvRowWriter(OutputStream out, char separator, boolean marked, boolean crlf) throws IOException {
    Writer text = new OutputStreamWriter(out, UTF_8);
    if (marked) {
      text.write(TextFile.MARK);
    }
    csv =
        CsvWriter.builder()
            .fieldSeparator(separator)
            .lineDelimiter(crlf ? LineDelimiter.CRLF : LineDelimiter.LF)
            .build(text);
  }

  @Override
  public void write(List<Cell> cells) {
    csv.writeRecord(cells.stream().map(Cell::text).map(CsvRowWriter::inert).toList());
  }

  private static String inert(String text) {
    return FORMULA.matcher(text).lookingAt() && !HARMLESS.matcher(text).matches()
        ? "'" + text
        : text;
  }

  @Override
  public void finish() throws IOException {
    csv.flush();
  }
}
