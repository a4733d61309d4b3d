package io.waybill.bench;

import static io.waybill.bench.Measurements.ALL;
import static io.waybill.bench.Measurements.COMPARISONS;
import static io.waybill.bench.Measurements.GROUPS;

import io.waybill.support.Servers;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Queue;

/** {@code bin/bench}: runs each measurement in a JVM of its own, and compares the figures. */
public final class Bench {
  private Bench() {}

  public static void main(String[] arguments) throws Exception {
    boolean here = arguments.length == 2 && arguments[0].equals("--here");
    List<List<String>> groups = groups(here ? List.of(arguments[1]) : List.of(arguments));
    if (!groups.stream().flatMap(List::stream).allMatch(name -> ALL.containsKey(plain(name)))
        || (here && !ALL.containsKey(plain(arguments[1])))) {
      System.err.println("usage: bin/bench [--all | GROUP... | NAME[:NUMBER]...]");
      GROUPS.forEach((group, names) -> System.err.println(group + ": " + String.join(" ", names)));
      System.exit(2);
    }
    if (here) {
      System.exit(measureHere(arguments[1]));
    }
    System.out.printf(
        "%s, Java %s, %d cores%n",
        Servers.shared().versions(), Runtime.version(), Runtime.getRuntime().availableProcessors());
    boolean passed = true;
    for (List<String> group : groups) {
      passed &= report(runInTurns(group));
    }
    System.exit(passed ? 0 : 1);
  }

  /** Whatever is named together takes turns together. */
  private static List<List<String>> groups(List<String> arguments) {
    if (arguments.equals(List.of("--all"))) {
      return List.copyOf(GROUPS.values());
    }
    List<String> names = arguments.isEmpty() ? List.of("headline") : arguments;
    return List.of(
        names.stream().flatMap(name -> GROUPS.getOrDefault(name, List.of(name)).stream()).toList());
  }

  /** Gives the exit code. */
  private static int measureHere(String name) {
    String[] parts = name.split(":", 2);
    OptionalInt number =
        parts.length == 2 ? OptionalInt.of(Integer.parseInt(parts[1])) : OptionalInt.empty();
    try (Site site = new Site()) {
      for (Figure figure : ALL.get(parts[0]).run(site, number)) {
        if (Boolean.getBoolean(Turn.TAKEN)) {
          figure.print();
        } else {
          print(figure.name(), figure);
        }
      }
      return 0;
    } catch (Exception | AssertionError | LinkageError e) {
      e.printStackTrace();
      return 1;
    }
  }

  private static List<Runner> runInTurns(List<String> names) throws IOException {
    List<Runner> all = new ArrayList<>();
    Queue<Runner> waiting = new ArrayDeque<>();
    for (String name : names) {
      Runner runner = new Runner(name);
      all.add(runner);
      if (runner.finishTurn()) {
        waiting.add(runner);
      }
    }
    for (Runner runner = waiting.poll(); runner != null; runner = waiting.poll()) {
      runner.startTurn();
      if (runner.finishTurn()) {
        waiting.add(runner);
      }
    }
    return all;
  }

  /** Prints the figures and their ratios. False if a measurement failed. */
  private static boolean report(List<Runner> runners) throws InterruptedException {
    Map<String, Double> medians = new LinkedHashMap<>();
    boolean passed = true;
    for (Runner runner : runners) {
      List<Figure> figures = runner.figures();
      if (figures.isEmpty()) {
        print(runner.name, "FAILED");
        passed = false;
      }
      for (Figure figure : figures) {
        String name = figure.name() + runner.name.substring(plain(runner.name).length());
        medians.put(name, figure.median());
        print(name, figure);
      }
    }
    for (Measurements.Comparison pair : COMPARISONS) {
      for (String ours : takesOf(pair.ours(), medians)) {
        takesOf(pair.beside(), medians).forEach(beside -> printRatio(ours, beside, medians));
      }
    }
    // A figure that was taken at several numbers is set beside the first of them.
    Map<String, String> firsts = new HashMap<>();
    for (String name : medians.keySet()) {
      String first = firsts.putIfAbsent(plain(name), name);
      if (first != null) {
        printRatio(name, first, medians);
      }
    }
    return passed;
  }

  private static void printRatio(String ours, String beside, Map<String, Double> medians) {
    double ratio = medians.get(ours) / medians.get(beside);
    print(ours + " / " + beside, String.format(Locale.ROOT, "%.2f", ratio));
  }

  /** The figures of that name, at whatever number. */
  private static List<String> takesOf(String name, Map<String, Double> medians) {
    return medians.keySet().stream().filter(each -> plain(each).equals(name)).toList();
  }

  private static void print(String name, Object value) {
    System.out.printf("%-36s %s%n", name, value);
  }

  private static String plain(String name) {
    return name.replaceFirst(":\\d+$", "");
  }
}
