package io.waybill.bench;

import io.waybill.support.Servers;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;

/** {@code bin/bench}: runs each measurement in a JVM of its own, and compares the figures. */
public final class Bench {
  private interface Measurement {
    List<Figure> run(Site site) throws Exception;
  }

  /** A target of 0 asks only for a report. */
  private record Comparison(String ours, String beside, double target) {}

  private static final Map<String, Measurement> ALL = new LinkedHashMap<>();

  static {
    ALL.put("waybill-latency", Latencies::waybill);
    ALL.put("camel-latency", Latencies::camel);
    ALL.put("delay", Drains::distantDatabase);
    ALL.put("costs", Costs::perJob);
    ALL.put("large-payloads", Costs::largePayloads);
    ALL.put("processes", Costs::processes);
    ALL.put("scale", Drains::scale);
    ALL.put("console", Console::measure);
    ALL.put("long-run", LongRun::measure);
    // These take turns, so they come last, and each stands next to its closest rival.
    ALL.put("bare-client", Drains::bareClient);
    ALL.put("db-scheduler-no-record", Drains::dbSchedulerWithNoRecord);
    ALL.put("db-scheduler", Drains::dbScheduler);
    ALL.put("camel-insert", Drains::camelOneInsert);
    ALL.put("waybill", Drains::waybill);
    ALL.put("camel-claim", Drains::camelClaimAndResult);
    ALL.put("waybill-defaults", Drains::waybillDefaults);
    ALL.put("waybill-submit", Submits::waybill);
    ALL.put("camel-outbox", Submits::camelOutbox);
    ALL.put("slow-jobs", Drains::slowJobs);
  }

  private static final List<Comparison> COMPARISONS =
      List.of(
          new Comparison("waybill", "camel-claim", 5),
          new Comparison("waybill", "camel-insert", 2.5),
          new Comparison("waybill", "db-scheduler", 2.5),
          new Comparison("waybill", "db-scheduler-no-record", 0),
          new Comparison("waybill", "bare-client", 0),
          new Comparison("waybill-defaults", "camel-claim", 1.5),
          new Comparison("waybill-submit", "camel-outbox", 5),
          new Comparison("slow-jobs", "ideal", 0.9),
          new Comparison("large-backlog", "small-backlog", 0.8),
          new Comparison("long-history", "small-backlog", 0.8),
          new Comparison("console-open", "console-closed", 0.9),
          new Comparison("1ms-delay", "no-delay", 0.7));

  private Bench() {}

  public static void main(String[] arguments) throws Exception {
    if (arguments.length == 2 && arguments[0].equals("--here")) {
      System.exit(measureHere(arguments[1]));
    }
    List<String> names = arguments.length == 0 ? List.of("waybill") : List.of(arguments);
    if (names.equals(List.of("--all"))) {
      names = List.copyOf(ALL.keySet());
    }
    if (!names.stream().map(name -> name.replaceFirst(":\\d+$", "")).allMatch(ALL::containsKey)) {
      System.err.println(
          "usage: bin/bench [--all | NAME[:THREADS]...], where NAME is one of " + ALL.keySet());
      System.exit(2);
    }
    System.out.printf(
        "%s, Java %s, %d cores%n",
        Servers.shared().versions(), Runtime.version(), Runtime.getRuntime().availableProcessors());
    Map<String, Double> medians = new LinkedHashMap<>(Map.of("ideal", 5000.0));
    boolean failed = false;
    for (Runner runner : runInTurns(names)) {
      List<Figure> figures = runner.figures();
      if (figures.isEmpty()) {
        System.out.printf("%-28s FAILED%n", runner.name);
        failed = true;
      }
      for (Figure figure : figures) {
        String name = figure.name() + runner.name.replaceFirst("^[^:]*", "");
        medians.put(name, figure.median());
        System.out.printf("%-28s %s%n", name, figure);
      }
    }
    COMPARISONS.forEach(comparison -> print(comparison, medians));
    System.exit(failed ? 1 : 0);
  }

  /** Gives the exit code. */
  private static int measureHere(String name) {
    String[] parts = name.split(":", 2);
    if (parts.length == 2) {
      System.setProperty(Drains.PEER_THREADS, parts[1]);
    }
    try (Site site = new Site()) {
      ALL.get(parts[0]).run(site).forEach(Figure::print);
      return 0;
    } catch (Exception | AssertionError e) {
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

  private static void print(Comparison comparison, Map<String, Double> medians) {
    Double ours = medians.get(comparison.ours());
    Double beside = medians.get(comparison.beside());
    if (ours != null && beside != null) {
      double ratio = ours / beside;
      String verdict = ratio >= comparison.target() ? "met" : "MISSED";
      System.out.printf(
          Locale.ROOT,
          "%-42s %.2f%s%n",
          comparison.ours() + " / " + comparison.beside(),
          ratio,
          comparison.target() == 0 ? "" : "  target " + comparison.target() + " " + verdict);
    }
  }
}
