package io.waybill.chaos;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The suite's result as a Markdown table, followed by whatever went wrong. */
final class Report {
  private record Column(String title, ToLongFunction<Audit> value) {}

  private static final List<Column> COUNTS = counts();

  private Report() {}

  static String of(List<Outcome> outcomes) {
    var titles = new ArrayList<>(List.of("fault"));
    COUNTS.forEach(column -> titles.add(column.title));
    titles.add("worst recovery");
    var lines = new ArrayList<>(List.of(line(titles, titles)));
    lines.add(line(titles, titles.stream().map(title -> "-".repeat(title.length())).toList()));
    outcomes.stream()
        .collect(Collectors.groupingBy(Outcome::name, TreeMap::new, Collectors.toList()))
        .forEach((name, own) -> lines.add(line(titles, cells(name, own))));
    lines.add(line(titles, cells("all", outcomes)));
    for (Outcome outcome : outcomes) {
      outcome.failures().forEach(b -> lines.add("\nFAILED " + outcome.name() + ": " + b));
    }
    return String.join("\n", lines);
  }

  private static List<Column> counts() {
    var columns = new ArrayList<Column>();
    columns.add(new Column("runs", audit -> 1));
    columns.add(new Column("accepted", Audit::accepted));
    columns.add(new Column("done", Audit::done));
    columns.add(new Column("dead", Audit::dead));
    for (Violation violation : Violation.values()) {
      columns.add(new Column(violation.toString(), audit -> audit.count(violation)));
    }
    columns.add(new Column("repeated calls", Audit::repeatedCalls));
    columns.add(new Column("reused replies", Audit::reusedReplies));
    return columns;
  }

  private static List<String> cells(String name, List<Outcome> outcomes) {
    var cells = new ArrayList<>(List.of(name));
    for (Column column : COUNTS) {
      cells.add(Long.toString(outcomes.stream().map(Outcome::audit).mapToLong(column.value).sum()));
    }
    long millis = outcomes.stream().mapToLong(o -> o.recovery().toMillis()).max().orElse(0);
    cells.add(String.format(Locale.ROOT, "%.1f s", millis / 1000.0));
    return cells;
  }

  private static String line(List<String> titles, List<String> cells) {
    return IntStream.range(0, cells.size())
        .mapToObj(i -> pad(cells.get(i), i == 0 ? -22 : Math.max(7, titles.get(i).length())))
        .collect(joining(" | ", "| ", " |"));
  }

  private static String pad(String cell, int width) {
    return String.format("%" + width + "s", cell);
  }
}
