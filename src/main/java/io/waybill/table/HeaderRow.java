package io.waybill.table;

import io.waybill.runtime.text.BadInput;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/** Finds the row that names the columns, below any title. */
final class HeaderRow {
  private static final Pattern NUMBER = Pattern.compile("[-+]?\\d[\\d.,:/-]*");

  private HeaderRow() {}

  /** The first row that is as wide as most. {@code sample} has no empty row. */
  static Row find(List<Row> sample) {
    if (sample.isEmpty()) {
      throw new BadInput("it is empty");
    }
    Row first = sample.get(0);
    List<Integer> extents =
        sample.stream().filter(row -> filled(row) > 1).map(Row::extent).toList();
    if (extents.isEmpty()) {
      // With one column, only the gap below it sets a title apart, and a header can have one too.
      if (sample.size() > 2 && hasGapAbove(sample, 1) && !hasGapAbove(sample, 2)) {
        throw unsure(first, sample.get(1));
      }
      return first;
    }
    // Of two widths that are as common, the narrower leaves fewer rows above the header.
    int usual =
        Collections.max(
            extents,
            Comparator.<Integer>comparingInt(extent -> Collections.frequency(extents, extent))
                .thenComparing(Comparator.reverseOrder()));
    int at = 0;
    while (sample.get(at).extent() < usual) {
      at++;
    }
    Row header = sample.get(at);
    if (at > 0) {
      Row above = sample.get(at - 1);
      boolean wideAbove =
          filled(above) > 1 && above.extent() * 2 > header.extent() && !hasGapAbove(sample, at);
      if (wideAbove || at > 10 || looksLikeData(header, !hasGapAbove(sample, at))) {
        throw unsure(wideAbove ? above : first, header);
      }
    }
    return header;
  }

  /** A leading space is what a sentence leaves when it is cut at a comma. */
  private static boolean looksLikeData(Row row, boolean mayBeProse) {
    return row.cells().stream()
        .map(Cell::text)
        .anyMatch(text -> NUMBER.matcher(text).matches() || (mayBeProse && text.startsWith(" ")));
  }

  private static boolean hasGapAbove(List<Row> sample, int at) {
    return sample.get(at).number() > sample.get(at - 1).number() + 1;
  }

  private static long filled(Row row) {
    return row.cells().stream().filter(cell -> !cell.isBlank()).count();
  }

  private static BadInput unsure(Row one, Row other) {
    return new BadInput(
        "the header may be row "
            + one.number()
            + " or row "
            + other.number()
            + "; say which with --header-row");
  }
}
