package io.waybill.table;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.xml.stream.XMLStreamException;

/**
 * Follows a sheet's merged cells through one pass. A text is given to each row that it is merged
 * over. A number is not, since a sum would then count it several times.
 */
final class Merges {
  record Range(int left, int right, long top, long bottom) {}

  private record Text(Cell cell, long bottom) {}

  private final List<Range> ranges;
  private final Map<Integer, Text> byColumn = new HashMap<>();
  private int reached;

  Merges(List<Range> fromTheTop) {
    ranges = fromTheTop;
  }

  /** Those of a sheet, from the top. */
  static List<Range> read(XmlPart sheet) throws XMLStreamException {
    List<Range> ranges = new ArrayList<>();
    while (sheet.find("mergeCell", "worksheet")) {
      String[] corners = sheet.attribute("ref", "").replace("$", "").split(":", 2);
      CellAddress from = CellAddress.parse(corners[0]);
      CellAddress to = CellAddress.parse(corners[corners.length - 1]);
      ranges.add(new Range(from.column(), to.column(), from.row(), to.row()));
    }
    ranges.sort(Comparator.comparingLong(Range::top));
    return ranges;
  }

  /** A row with nothing of its own stays empty: it is only the lower part of a tall one. */
  Row apply(long number, List<Cell> cells) {
    Row row = new Row(number, cells);
    if (!byColumn.isEmpty() && !row.isEmpty()) {
      byColumn.values().removeIf(text -> text.bottom() < number);
      byColumn.forEach(
          (column, text) -> {
            if (row.cell(column).isBlank()) {
              put(cells, column, text.cell());
            }
          });
    }
    for (; reached < ranges.size() && ranges.get(reached).top() <= number; reached++) {
      Range range = ranges.get(reached);
      if (range.top() == number && !row.cell(range.left()).isBlank()) {
        Cell cell = row.cell(range.left()).spanning(Math.max(1, range.right() - range.left() + 1));
        cells.set(range.left(), cell);
        if (cell.value().isTextual()) {
          byColumn.put(range.left(), new Text(cell, range.bottom()));
        }
      }
    }
    return row;
  }

  static void put(List<Cell> cells, int column, Cell cell) {
    while (cells.size() <= column) {
      cells.add(Cell.EMPTY);
    }
    cells.set(column, cell);
  }
}
