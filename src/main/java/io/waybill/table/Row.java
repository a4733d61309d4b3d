package io.waybill.table;

import io.waybill.runtime.text.BadInput;
import java.util.List;
import java.util.stream.IntStream;

/** One row of a table. Columns count from 0. */
public final class Row {
  private final long number;
  private final List<Cell> cells;

  /** The columns that were cut off its left, which a cell's address still counts. */
  private final int cut;

  Row(long number, List<Cell> cells) {
    this(number, cells, 0);
  }

  private Row(long number, List<Cell> cells, int cut) {
    this.cut = cut;
    this.number = number;
    this.cells = cells;
  }

  /** As a spreadsheet numbers it, from 1; in JSON Lines, the line. */
  public long number() {
    return number;
  }

  /**
   * The cell as it is shown. Its lines end in LF, so that a file saved on Windows asks the same. A
   * formula that has no value is refused.
   */
  public String text(int column) {
    if (cell(column).isUncalculated()) {
      throw new BadInput(
          "the formula in cell "
              + new CellAddress(cut + column, number)
              + " was saved without its value; open the file in a spreadsheet and save it");
    }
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

  /** The number of cells that hold something. */
  long filled() {
    return filled(0, cells.size());
  }

  long filled(int from, int to) {
    return IntStream.range(from, Math.min(to, cells.size()))
        .filter(column -> !cells.get(column).isBlank())
        .count();
  }

  Row from(int column) {
    return new Row(number, cells.subList(column, cells.size()), cut + column);
  }
}
