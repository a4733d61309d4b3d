package io.waybill.table;

import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.dhatim.fastexcel.reader.ReadingOptions;
import org.dhatim.fastexcel.reader.Sheet;
import org.dhatim.fastexcel.reader.SheetVisibility;
import org.jspecify.annotations.Nullable;

/** One sheet of an {@code .xlsx} file. A formula is read as the value that was saved with it. */
record WorkbookFile(Path path, String sheet) implements RowReader.Source {
  static final long MAX_UNPACKED_BYTES = 1L << 30;

  /** How a workbook spells a character that XML cannot hold. */
  private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");

  static WorkbookFile of(Path path, @Nullable String wanted) throws IOException {
    checkSize(path, Runtime.getRuntime().maxMemory() / 3);
    List<Sheet> sheets;
    try (ReadableWorkbook book = new ReadableWorkbook(path.toFile())) {
      sheets = book.getSheets().toList();
    } catch (RuntimeException e) {
      throw damaged(e);
    }
    List<String> fitting = new ArrayList<>();
    for (Sheet each : sheets) {
      if (wanted == null
          ? isInUse(path, each)
          : Columns.key(wanted).equals(Columns.key(each.getName()))) {
        fitting.add(each.getName());
      }
    }
    if (wanted != null && fitting.contains(wanted)) {
      return new WorkbookFile(path, wanted);
    } else if (fitting.size() == 1) {
      return new WorkbookFile(path, fitting.get(0));
    } else if (fitting.size() > 1) {
      throw new BadInput(
          "it has the sheets " + Columns.listed(fitting) + "; choose one with --sheet");
    }
    throw new BadInput(
        wanted == null
            ? "it is empty"
            : "--sheet is "
                + Columns.quoted(wanted)
                + ", and its sheets are "
                + Columns.listed(sheets.stream().map(Sheet::getName).toList()));
  }

  private static boolean isInUse(Path path, Sheet sheet) throws IOException {
    if (sheet.getVisibility() != SheetVisibility.VISIBLE) {
      return false;
    }
    try (RowReader rows = new WorkbookFile(path, sheet.getName()).open()) {
      return !rows.sample().isEmpty();
    }
  }

  /**
   * The sheets are streamed, but their shared texts and styles are held, up to {@code maxHeld}
   * bytes.
   */
  static void checkSize(Path path, long maxHeld) throws IOException {
    try (ZipFile zip = new ZipFile(path.toFile())) {
      List<? extends ZipEntry> parts = zip.stream().toList();
      if (parts.stream().mapToDouble(ZipEntry::getSize).sum() > MAX_UNPACKED_BYTES) {
        throw new BadInput("it unpacks to more than the limit of 1 GiB; save the sheet as CSV");
      }
      byte[] discarded = new byte[1 << 16];
      for (ZipEntry part : parts) {
        if (part.getSize() > maxHeld
            && part.getName().matches("(?i).*(sharedStrings|styles)[^/]*")) {
          throw new BadInput(
              "its texts take "
                  + (part.getSize() >> 20)
                  + " MiB, more than a third of the heap; save the sheet as CSV, or raise -Xmx in JAVA_OPTS");
        }
        // The stated size is only the file's word.
        try (InputStream bytes = zip.getInputStream(part)) {
          long left = part.getSize();
          for (int read; (read = bytes.read(discarded)) >= 0; ) {
            left -= read;
            if (left < 0) {
              throw new BadInput("it unpacks to more than the size that it states");
            }
          }
        }
      }
    } catch (ZipException e) {
      throw new BadInput(
          "it is not an .xlsx workbook, is damaged, or has a password; save it again as .xlsx or CSV");
    }
  }

  private static BadInput damaged(Exception cause) {
    return new BadInput(
        "the workbook cannot be read ("
            + Texts.rootMessage(cause)
            + "); save it again as .xlsx or CSV");
  }

  @Override
  public RowReader open() throws IOException {
    ReadableWorkbook book = new ReadableWorkbook(path.toFile(), new ReadingOptions(true, true));
    try {
      return new SheetReader(book, book.findSheet(sheet).orElseThrow().openStream().iterator());
    } catch (IOException | RuntimeException e) {
      book.close();
      throw damaged(e);
    }
  }

  private static final class SheetReader implements RowReader {
    /** From 1900 to 1904, where the dates of old Mac workbooks start. */
    private static final BigDecimal DAYS_TO_1904 = BigDecimal.valueOf(1462);

    private final ReadableWorkbook book;
    private final Iterator<org.dhatim.fastexcel.reader.Row> rows;
    private final Map<String, CellFormat> formats = new HashMap<>();
    private long number;

    SheetReader(ReadableWorkbook book, Iterator<org.dhatim.fastexcel.reader.Row> rows) {
      this.book = book;
      this.rows = rows;
    }

    @Override
    public @Nullable Row next() {
      try {
        if (!rows.hasNext()) {
          return null;
        }
        var row = rows.next();
        number = Math.max(number + 1, row.getRowNum());
        return new Row(number, row.stream().map(this::cell).toList());
      } catch (RuntimeException e) {
        throw damaged(e);
      }
    }

    private Cell cell(org.dhatim.fastexcel.reader.@Nullable Cell cell) {
      if (cell == null) {
        return Cell.EMPTY;
      } else if (cell.getValue() instanceof BigDecimal value) {
        CellFormat format =
            formats.computeIfAbsent(
                CellFormat.code(cell.getDataFormatId(), cell.getDataFormatString()),
                CellFormat::new);
        BigDecimal days = book.isDate1904() && format.isDate() ? value.add(DAYS_TO_1904) : value;
        return new Cell(format.show(days), DecimalNode.valueOf(days), format.unlessGeneral());
      } else if (cell.getValue() instanceof Boolean value) {
        return new Cell(value ? "TRUE" : "FALSE", BooleanNode.valueOf(value), null);
      }
      String text =
          cell.getValue() instanceof String value
              ? value
              : Objects.requireNonNullElse(cell.getRawValue(), "");
      return Cell.of(
          ESCAPE
              .matcher(text)
              .replaceAll(
                  code ->
                      Matcher.quoteReplacement(
                          Character.toString(Integer.parseInt(code.group(1), 16)))));
    }

    @Override
    public void close() throws IOException {
      book.close();
    }
  }
}
