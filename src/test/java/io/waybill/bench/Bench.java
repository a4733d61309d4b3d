package io.waybill.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.support.Servers;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** {@code bin/bench}: runs each measurement in a JVM of its own, and compares the figures. */
public final class Bench {
  private interface Measurement {
    List<Figure> run(Site site) throws Exception;
  }

  /** A target of 0 asks only for a report. */
  private record Comparison(String ours, String beside, double target) {}

  private static final Map<String, Measurement> ALL = new LinkedHashMap<>();

  static {
    ALL.put("waybill", Drains::waybill);
    ALL.put("camel-claim", Drains::camelClaimAndResult);
    ALL.put("camel-insert", Drains::camelOneInsert);
    ALL.put("db-scheduler", Drains::dbScheduler);
    ALL.put("db-scheduler-no-record", Drains::dbSchedulerWithNoRecord);
    ALL.put("bare-client", Drains::bareClient);
    ALL.put("waybill-defaults", Drains::waybillDefaults);
    ALL.put("waybill-submit", Submits::waybill);
    ALL.put("camel-outbox", Submits::camelOutbox);
    ALL.put("slow-jobs", Drains::slowJobs);
    ALL.put("waybill-latency", Latencies::waybill);
    ALL.put("camel-latency", Latencies::camel);
    ALL.put("delay", Drains::distantDatabase);
    ALL.put("costs", Costs::perJob);
    ALL.put("large-payloads", Costs::largePayloads);
    ALL.put("processes", Costs::processes);
    ALL.put("scale", Drains::scale);
    ALL.put("console", Console::measure);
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
      try (Site site = new Site()) {
        ALL.get(arguments[1]).run(site).forEach(Figure::print);
      } catch (Exception | AssertionError e) {
        e.printStackTrace();
        System.exit(1);
      }
      System.exit(0);
    }
    List<String> names = arguments.length == 0 ? List.of("waybill") : List.of(arguments);
    if (names.equals(List.of("--all"))) {
      names = List.copyOf(ALL.keySet());
    }
    if (!ALL.keySet().containsAll(names)) {
      System.err.println(
          "usage: bin/bench [--all | NAME...], where NAME is one of " + ALL.keySet());
      System.exit(2);
    }
    System.out.printf(
        "%s, Java %s, %d cores%n",
        Servers.shared().versions(), Runtime.version(), Runtime.getRuntime().availableProcessors());
    Map<String, Double> medians = new LinkedHashMap<>(Map.of("ideal", 5000.0));
    boolean failed = false;
    for (String name : names) {
      List<Figure> figures = inItsOwnJvm(name);
      failed |= figures.isEmpty();
      for (Figure figure : figures) {
        medians.put(figure.name(), figure.median());
        System.out.printf("%-24s %s%n", figure.name(), figure);
      }
    }
    COMPARISONS.forEach(comparison -> print(comparison, medians));
    System.exit(failed ? 1 : 0);
  }

  private static List<Figure> inItsOwnJvm(String name) throws Exception {
    System.err.println("measuring " + name);
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-cp", System.getProperty("java.class.path"), Bench.class.getName(), "--here", name));
    Process jvm =
        new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    String output = new String(jvm.getInputStream().readAllBytes(), UTF_8);
    if (jvm.waitFor() != 0) {
      System.out.printf("%-24s FAILED%n", name);
    }
    return Figure.parse(output);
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
