package io.waybill.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;

/** UTF-8, with nothing that a spreadsheet would run as a formula. */
final class CsvRowWriter implements RowWriter {
  private final FormulaGuard guard;
  private final CsvWriter csv;

  /** Excel takes a file with no byte order mark for one in a legacy encoding. */
  CsvRowWriter(OutputStream out, char separator, boolean marked, boolean crlf) throws IOException {
    guard = new FormulaGuard(separator);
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
    csv.writeRecord(cells.stream().map(Cell::text).map(guard::inert).toList());
  }

  @Override
  public void finish() throws IOException {
    csv.flush();
  }
}
