package io.waybill.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.TextNode;
import org.jspecify.annotations.Nullable;

/**
 * @param text what the user sees
 * @param value what the file holds; for a date, its number of days
 * @param format a workbook's number format, unless that is the general one
 */
record Cell(String text, JsonNode value, @Nullable String format) {
  static final Cell EMPTY = new Cell("", MissingNode.getInstance(), null);

  static Cell of(String text) {
    return new Cell(text, TextNode.valueOf(text), null);
  }

  static Cell of(JsonNode value) {
    String text = value.isNull() ? "" : value.isContainerNode() ? value.toString() : value.asText();
    return new Cell(text, value, null);
  }

  boolean isBlank() {
    return text.isBlank();
  }
}
