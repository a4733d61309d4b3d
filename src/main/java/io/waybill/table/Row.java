package io.waybill.table;

import java.util.List;

/** One row of a table. Columns count from 0. */
public final class Row {
  private final long number;
  private final List<Cell> cells;

  Row(long number, List<Cell> cells) {
    this.number = number;
    this.cells = cells;
  }

  /** As a spreadsheet numbers it, from 1; in JSON Lines, the line. */
  public long number() {
    return number;
  }

  /**
   * The cell as it is shown. Its lines end in LF, so that a file saved on Windows asks the same.
   */
  public String text(int column) {
    return cell(column).text().replace("\r\n", "\n").replace('\r', '\n');
  }

  public boolean isEmpty() {
    return extent() == 0;
  }

  Cell cell(int column) {
    return column < cells.size() ? cells.get(column) : Cell.EMPTY;
  }

  List<Cell> cells() {
    return cells;
  }

  /** The number of columns up to the last that holds something. */
  int extent() {
    int extent = cells.size();
    while (extent > 0 && cells.get(extent - 1).isBlank()) {
      extent--;
    }
    return extent;
  }

  /** The number of columns before the first that holds something. */
  int margin() {
    return (int) cells.stream().takeWhile(Cell::isBlank).count();
  }

  Row from(int column) {
    return new Row(number, cells.subList(column, cells.size()));
  }
}
