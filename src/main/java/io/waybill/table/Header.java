package io.waybill.table;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * One row that may name the columns, or several that do so together.
 *
 * @param first the number of the top row
 * @param row the names, with the number of the bottom row
 * @param bottom the bottom row as the file has it
 */
record Header(long first, Row row, Row bottom) {
  static Header of(Row row) {
    return new Header(row.number(), row, row);
  }

  /** Each row by itself, but joined to the next where merged cells plainly group that one's. */
  static List<Header> stacked(List<Row> rows) {
    List<Header> headers = new ArrayList<>();
    for (int at = 0; at < rows.size(); at++) {
      Row row = rows.get(at);
      int margin = Math.min(row.margin(), rows.get(Math.min(at + 1, rows.size() - 1)).margin());
      int last = headers.size() - 1;
      if (last >= 0 && headers.get(last).continuesIn(row, margin)) {
        headers.set(last, headers.get(last).over(row));
      } else {
        headers.add(of(row));
      }
    }
    return headers;
  }

  /** Puts each name before those below it, as in {@code sold May}. */
  Header over(Row lower) {
    List<Cell> names = new ArrayList<>();
    int from = 0;
    for (int i = 0; i < Math.max(row.cells().size(), lower.cells().size()); i++) {
      if (i >= from + bottom.cell(from).span()) {
        from = i;
      }
      String upper = row.text(from).strip();
      String own = lower.text(i).strip();
      boolean repeated = own.equals(bottom.text(from).strip());
      boolean unused = i > from && own.isEmpty();
      names.add(Cell.of(unused ? "" : repeated ? upper : (upper + " " + own).strip()));
    }
    return new Header(first, new Row(lower.number(), names), lower);
  }

  /** Whether a merged cell stands over several cells of the row below it. */
  private boolean groups(Row lower) {
    return lower.number() == row.number() + 1
        && IntStream.range(0, bottom.cells().size())
            .filter(i -> bottom.cell(i).span() > 1)
            .anyMatch(i -> lower.filled(i, i + bottom.cell(i).span()) > 1);
  }

  /** Whether it is one cell that groups no columns of the row below, or all of them. */
  boolean isTitleOf(Row lower) {
    int end = bottom.margin() + bottom.cell(bottom.margin()).span();
    return row.filled() == 1 && (!groups(lower) || end >= lower.extent());
  }

  /** {@code margin} is the column at which the table starts. */
  private boolean continuesIn(Row lower, int margin) {
    boolean mayBeTitle = bottom.filled() == 1 && bottom.margin() <= margin;
    // Where a column has a name of its own, a second one below it may be data.
    return groups(lower)
        && !mayBeTitle
        && IntStream.range(0, bottom.cells().size())
            .filter(i -> bottom.cell(i).span() == 1 && !bottom.cell(i).isBlank())
            .allMatch(i -> lower.cell(i).isBlank() || lower.cell(i).equals(bottom.cell(i)));
  }

  boolean holds(List<String> names) {
    Columns columns = Columns.of(row.cells().stream().map(Cell::text).toList());
    return names.stream().allMatch(columns::has);
  }

  /** As {@code --header-row} takes them. */
  String numbers() {
    return first == row.number() ? Long.toString(first) : first + "-" + row.number();
  }

  /** Its numbers and its first cells, for a person to recognise it by. */
  String describe() {
    List<String> cells =
        row.cells().stream()
            .filter(cell -> !cell.isBlank())
            .limit(3)
            .map(cell -> cell.text().strip())
            .map(text -> text.length() > 30 ? text.substring(0, 30) + "..." : text)
            .toList();
    return "row " + numbers() + " (" + Columns.listed(cells) + ")";
  }
}
