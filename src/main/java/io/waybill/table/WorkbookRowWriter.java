package io.waybill.table;

import io.waybill.runtime.text.BadInput;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;
import org.dhatim.fastexcel.RichText;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;

/**
 * One sheet. Text is stored as text, which no spreadsheet runs, and in its row, so that none is
 * held.
 */
final class WorkbookRowWriter implements RowWriter {
  private static final int MAX_CELL_CHARS = 32_767;
  private static final int EXACT_DIGITS = 15;
  private static final int ROWS_HELD = 100;

  /** What XML cannot hold, and the start of what would be read as an escape for it. */
  private static final Pattern UNSPELLABLE =
      Pattern.compile("[\\x00-\\x08\\x0B\\x0C\\x0E-\\x1F\\uFFFE\\uFFFF]|_(?=x\\p{XDigit}{4}_)");

  private final Workbook book;
  private final Worksheet sheet;
  private int row;

  WorkbookRowWriter(OutputStream out) {
    book = new Workbook(out, "Waybill", null);
    sheet = book.newWorksheet("Sheet1");
    sheet.freezePane(0, 1);
  }

  @Override
  public void write(List<Cell> cells) throws IOException {
    if (row == Worksheet.MAX_ROWS || cells.size() > Worksheet.MAX_COLS) {
      throw new BadInput(
          "a sheet holds 1,048,576 rows of 16,384 columns; write .csv or .jsonl instead");
    }
    for (int column = 0; column < cells.size(); column++) {
      write(column, cells.get(column));
    }
    row++;
    if (row % ROWS_HELD == 0) {
      sheet.flush();
    }
  }

  private void write(int column, Cell cell) {
    if (row == 0) {
      sheet.width(column, 20);
      sheet.style(row, column).bold().set();
    }
    if (cell.value().isNumber()
        && (cell.formatCode() != null || fitsNumber(cell.value().decimalValue()))) {
      sheet.value(row, column, cell.value().decimalValue());
      if (cell.formatCode() != null) {
        sheet.style(row, column).format(cell.formatCode()).set();
      }
    } else if (cell.value().isBoolean()) {
      sheet.value(row, column, cell.value().booleanValue());
    } else if (cell.text().length() > MAX_CELL_CHARS) {
      throw new BadInput(
          "row "
              + (row + 1)
              + " has a cell of more than 32,767 characters, which a workbook cannot hold; write .csv or .jsonl instead");
    } else if (!cell.text().isEmpty()) {
      write(
          column,
          UNSPELLABLE
              .matcher(cell.text())
              .replaceAll(c -> String.format("_x%04X_", (int) c.group().charAt(0))));
    }
  }

  private void write(int column, String text) {
    if (text.strip().length() == text.length() && text.indexOf('\n') < 0) {
      sheet.inlineString(row, column, text);
    } else {
      // Only in this form does the library tell Excel to keep white space.
      sheet.inlineString(row, column, RichText.builder().run(text).end().build());
    }
  }

  /** A spreadsheet would round a longer whole number, such as an id. */
  private static boolean fitsNumber(BigDecimal number) {
    return (long) number.precision() - number.scale() <= EXACT_DIGITS;
  }

  @Override
  public void finish() throws IOException {
    book.finish();
  }
}
