package io.waybill.bench;

import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** One measured value: the median of its rounds, and their range. */
record Figure(String name, String unit, double median, double low, double high) {
  private static final String MARK = "figure\t";

  static Figure of(String name, String unit, List<Double> rounds) {
    List<Double> sorted = rounds.stream().sorted().toList();
    int size = sorted.size();
    double median = (sorted.get((size - 1) / 2) + sorted.get(size / 2)) / 2;
    return new Figure(name, unit, median, sorted.get(0), sorted.get(size - 1));
  }

  static Figure of(String name, String unit, double value) {
    return of(name, unit, List.of(value));
  }

  /** The figure in a line of output, if {@link #print} wrote it. */
  static Optional<Figure> parse(String line) {
    String[] f = line.split("\t", -1);
    return line.startsWith(MARK)
        ? Optional.of(
            new Figure(
                f[1],
                f[2],
                Double.parseDouble(f[3]),
                Double.parseDouble(f[4]),
                Double.parseDouble(f[5])))
        : Optional.empty();
  }

  void print() {
    System.out.println(MARK + name + "\t" + unit + "\t" + median + "\t" + low + "\t" + high);
  }

  @Override
  public String toString() {
    String range = low == high ? "" : " (" + number(low) + " to " + number(high) + ")";
    return number(median) + " " + unit + range;
  }

  private static String number(double value) {
    return String.format(
        Locale.ROOT, value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
  }
}
