package io.waybill.table;

import io.waybill.runtime.text.BadInput;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Finds the header: by the names that the user gave, else as the one plain choice, else not. */
final class HeaderRule {
  private static final Pattern NUMBER_OR_DATE = Pattern.compile("[-+]?\\d[\\d.,:/-]*");

  /** A number that is not a year, and so names no column. */
  private static final Pattern AMOUNT = Pattern.compile("(?!(19|20)\\d\\d$)-?\\d+([.,]\\d+)?");

  private static final int MAX_TITLES = 10;

  private final List<Header> rows;
  private final boolean secondIsData;

  private HeaderRule(List<Header> rows) {
    this.rows = rows;
    secondIsData =
        rows.size() > 1
            && !hasGapAbove(1)
            && row(1).cells().stream().anyMatch(cell -> AMOUNT.matcher(cell.text()).matches());
  }

  /** {@code sample} has no empty row. {@code named} are the columns that the user asks for. */
  static Header find(List<Row> sample, List<String> named) {
    if (sample.isEmpty()) {
      throw new BadInput("it is empty");
    }
    List<Header> stacked = Header.stacked(sample);
    List<Header> likely = new HeaderRule(stacked).likely();
    Optional<Header> plain = likely.size() == 1 ? Optional.of(likely.get(0)) : Optional.empty();
    // The plain choice goes first, since a title may be the name of a column.
    return Stream.of(plain.stream(), stacked.stream(), sample.stream().map(Header::of))
        .flatMap(headers -> headers)
        .filter(header -> !named.isEmpty() && header.holds(named))
        .findFirst()
        .or(() -> plain)
        .orElseThrow(
            () ->
                new BadInput(
                    likely.stream()
                        .map(Header::describe)
                        .collect(
                            Collectors.joining(
                                " or ",
                                "the header may be ",
                                "; say which with --header-row, as N, or as N-M for several rows"))));
  }

  private List<Header> likely() {
    int fullest = fullest();
    boolean plain = fullest == 0 || standsBelowTitles(fullest);
    IntStream others =
        plain ? IntStream.empty() : IntStream.of(0, several(fullest - 1) ? fullest - 1 : 0);
    return IntStream.concat(others, IntStream.concat(IntStream.of(fullest), freshStart(fullest)))
        .distinct()
        .mapToObj(rows::get)
        .toList();
  }

  /** The first row that fills the most columns. A column of a few stray notes does not count. */
  private int fullest() {
    long wide = indexes().filter(this::several).count();
    long enough = Math.max(Math.min(2, wide), wide / 10);
    int[] columns =
        IntStream.range(0, indexes().map(at -> row(at).extent()).max().orElse(0))
            .filter(column -> indexes().filter(at -> fills(at, column)).count() >= enough)
            .toArray();
    return Collections.max(
        indexes().boxed().toList(),
        Comparator.comparingLong(at -> IntStream.of(columns).filter(i -> fills(at, i)).count()));
  }

  /** Directly above data, the first row may leave columns unnamed, as a cross table does. */
  private boolean fills(int at, int column) {
    return !row(at).cell(column).isBlank() || (at == 0 && secondIsData && column < row(0).extent());
  }

  private boolean standsBelowTitles(int at) {
    boolean setApart = hasGapAbove(at) || rows.get(at - 1).isTitleOf(row(at));
    long wideBelow = indexes().skip(at + 1L).filter(this::several).count();
    boolean headsATable = (at == 1 && hasGapAbove(at)) || wideBelow * 2 > rows.size() - at - 1;
    return at <= MAX_TITLES && setApart && headsATable && hasOnlyNames(at);
  }

  /** A row as full, after the next gap, may be the header if this one stands alone or has data. */
  private IntStream freshStart(int header) {
    return IntStream.range(header + 1, Math.min(rows.size() - 1, header + MAX_TITLES))
        .filter(this::hasGapAbove)
        .limit(1)
        .filter(at -> at == header + 1 || !hasOnlyNames(header))
        .filter(at -> hasOnlyNames(at) && !hasGapAbove(at + 1))
        .filter(at -> row(at).filled() >= row(header).filled());
  }

  /** A leading space is what a sentence leaves when it is cut at a comma. */
  private boolean hasOnlyNames(int at) {
    boolean mayBeProse = at > 0 && !hasGapAbove(at);
    return row(at).cells().stream()
        .noneMatch(
            cell ->
                cell.value().isNumber()
                    || NUMBER_OR_DATE.matcher(cell.text()).matches()
                    || (mayBeProse && cell.text().startsWith(" ")));
  }

  private boolean hasGapAbove(int at) {
    return rows.get(at).first() > row(at - 1).number() + 1;
  }

  private boolean several(int at) {
    return row(at).filled() > 1;
  }

  private Row row(int at) {
    return rows.get(at).row();
  }

  private IntStream indexes() {
    return IntStream.range(0, rows.size());
  }
}
