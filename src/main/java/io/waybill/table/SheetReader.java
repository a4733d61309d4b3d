package io.waybill.table;

import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import javax.xml.stream.XMLStreamException;
import org.apache.poi.ss.usermodel.DateUtil;
import org.jspecify.annotations.Nullable;

/** One pass over a sheet's rows. A formula is read as the value that was saved with it. */
final class SheetReader implements RowReader {
  private static final BigDecimal DAYS_TO_1904 = BigDecimal.valueOf(1462);
  private static final double NANOS_A_DAY = 86_400e9;
  private static final int MAX_ROWS = 1_048_576;
  private static final int MAX_DIGITS = 10_000;

  private final WorkbookArchive archive;
  private final WorkbookIndex index;
  private final Merges merges;
  private final XmlPart xml;
  private final List<CellFormat> formats;
  private final CellFormat general = CellFormat.builtIn(0);

  /** Read only as far as the rows need them. */
  private final @Nullable XmlPart unreadTexts;

  private final List<String> texts = new ArrayList<>();
  private long number;

  SheetReader(
      WorkbookArchive archive, WorkbookIndex index, WorkbookIndex.Sheet sheet, Merges merges)
      throws IOException, XMLStreamException {
    this.archive = archive;
    this.index = index;
    this.merges = merges;
    xml = archive.read(sheet.part());
    formats = index.formats(archive);
    unreadTexts = index.texts().isPresent() ? archive.read(index.texts().get()) : null;
  }

  @Override
  public @Nullable Row next() {
    try {
      if (!xml.find("row", "sheetData")) {
        return null;
      }
      number = Math.max(number + 1, count(xml.attribute("r", "0")));
      if (number > MAX_ROWS) {
        // Each row before it would be given as an empty one.
        throw new XMLStreamException("row " + number + " is outside the sheet");
      }
      List<Cell> cells = new ArrayList<>();
      for (int column = 0; xml.find("c", "row"); column++) {
        String place = xml.attribute("r");
        column =
            (place == null ? new CellAddress(column, number) : CellAddress.parse(place)).column();
        Cell cell = cell();
        if (cell != null) {
          Merges.put(cells, column, cell);
        }
      }
      return merges.apply(number, cells);
    } catch (XMLStreamException | RuntimeException e) {
      throw WorkbookArchive.damaged(e);
    }
  }

  private @Nullable Cell cell() throws XMLStreamException {
    String type = xml.attribute("t", "n");
    int style = count(xml.attribute("s", "0"));
    boolean formula = false;
    String value = null;
    while (xml.next("c")) {
      switch (xml.name()) {
        case "f" -> formula = true;
        case "v" -> value = xml.text();
        case "is" -> value = xml.richText();
        default -> {}
      }
    }
    if (formula && isPlaceholder(type, value)) {
      return Cell.UNCALCULATED;
    } else if (value == null || value.isEmpty()) {
      return null;
    }
    CellFormat format = style < formats.size() ? formats.get(style) : general;
    return switch (type) {
      case "n" -> value.isBlank() ? null : number(value.strip(), format);
      case "s" -> Cell.of(sharedText(count(value.strip())));
      case "b" -> truth(value.strip().equals("1") || value.strip().equalsIgnoreCase("true"));
      case "d" -> format.isTime() ? isoTime(value.strip(), format) : Cell.of(value.strip());
      default -> Cell.of(value);
    };
  }

  /** Scripts calculate nothing. They save no value, or a 0 and a request to calculate. */
  private boolean isPlaceholder(String type, @Nullable String value) {
    if (value == null) {
      return true;
    }
    return value.isBlank()
        ? !type.equals("str") || index.uncalculated()
        : index.uncalculated() && value.matches("0(\\.0)?");
  }

  private static int count(String text) {
    int count = Integer.parseInt(text);
    if (count < 0) {
      throw new NumberFormatException("'" + text + "' is not a count");
    }
    return count;
  }

  private Cell number(String digits, CellFormat format) {
    if (digits.length() > MAX_DIGITS) {
      // Reading one takes time that grows with the square of its length.
      throw new NumberFormatException("a number has more than 10,000 digits");
    }
    BigDecimal value = new BigDecimal(digits);
    boolean moved = index.from1904() && format.isDate();
    return formatted(
        moved ? BigDecimal.valueOf(value.doubleValue()).add(DAYS_TO_1904) : value, format);
  }

  private static Cell formatted(BigDecimal value, CellFormat format) {
    return new Cell(DecimalNode.valueOf(value), null, format, 1);
  }

  private static Cell truth(boolean value) {
    return Cell.shownAs(value ? "TRUE" : "FALSE", BooleanNode.valueOf(value));
  }

  /** A day or a time as Strict Open XML holds it. One that no number of days means stays text. */
  private static Cell isoTime(String text, CellFormat format) {
    double days = -1;
    if (text.matches("T?\\d\\d:.*")) {
      days = LocalTime.parse(text.replaceAll("[TZ]", "")).toNanoOfDay() / NANOS_A_DAY;
    } else if (text.matches("\\d{4}-.*")) {
      String whole = text.contains("T") ? text : text + "T00:00";
      days = DateUtil.getExcelDate(LocalDateTime.parse(whole, DateTimeFormatter.ISO_DATE_TIME));
    }
    return days < 0 ? Cell.of(text) : formatted(BigDecimal.valueOf(days), format);
  }

  private String sharedText(int place) throws XMLStreamException {
    while (texts.size() <= place) {
      if (unreadTexts == null || !unreadTexts.find("si", "sst")) {
        throw new XMLStreamException("a text of row " + number + " is missing");
      }
      texts.add(unreadTexts.richText());
    }
    return texts.get(place);
  }

  @Override
  public void close() throws IOException {
    archive.close();
  }
}
