package io.waybill.cli.output;

import io.waybill.runtime.text.Texts;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows in aligned columns. */
public final class TextTable {
  /** One long id should not push every other row's columns off the screen. */
  private static final int WIDEST = 48;

  private final List<List<String>> rows = new ArrayList<>();

  public TextTable row(Object... cells) {
    rows.add(Arrays.stream(cells).map(cell -> Texts.oneLine(cell.toString())).toList());
    return this;
  }

  public void print(Terminal terminal) {
    int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        widths[i] = Math.max(widths[i], Math.min(WIDEST, row.get(i).length()));
      }
    }
    for (List<String> row : rows) {
      StringBuilder line = new StringBuilder();
      for (int i = 0; i < row.size(); i++) {
        line.append(row.get(i))
            .append(" ".repeat(2 + Math.max(0, widths[i] - row.get(i).length())));
      }
      terminal.line(line.toString().stripTrailing());
    }
  }
}
