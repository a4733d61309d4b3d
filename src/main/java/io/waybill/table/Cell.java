package io.waybill.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;
import org.jspecify.annotations.Nullable;

/**
 * One cell of a row.
 *
 * @param value what the file holds; for a date, its number of days
 * @param shown what the user sees, or null where the format gives that
 * @param format how a workbook shows the number
 * @param span how many columns it is merged over
 */
record Cell(JsonNode value, @Nullable String shown, @Nullable CellFormat format, int span) {
  static final Cell EMPTY = shownAs("", MissingNode.getInstance());

  /** A formula that was saved without its value. */
  static final Cell UNCALCULATED = new Cell(MissingNode.getInstance(), null, null, 1);

  static Cell of(String text) {
    return shownAs(text, TextNode.valueOf(text));
  }

  static Cell of(JsonNode value) {
    String text = value.isNull() ? "" : value.isContainerNode() ? value.toString() : value.asText();
    return shownAs(text, value);
  }

  static Cell shownAs(String text, JsonNode value) {
    return new Cell(value, text, null, 1);
  }

  /** A number is formatted only here, since that is slow and most passes do not need it. */
  String text() {
    return shown != null ? shown : format != null ? format.show(value.decimalValue()) : "";
  }

  /** A workbook's number format, unless that is the general one. */
  @Nullable String formatCode() {
    return format == null ? null : format.unlessGeneral();
  }

  boolean isBlank() {
    return shown != null && shown.isBlank();
  }

  boolean isUncalculated() {
    return shown == null && format == null;
  }

  Cell spanning(int columns) {
    return new Cell(value, shown, format, columns);
  }
}
