package io.waybill.bench;

import io.waybill.support.Child;
import java.util.ArrayList;
import java.util.List;

/** Small commands through {@code bin/waybill}, with its class-data archive and without. */
final class Launches {
  private static final int SAMPLES = 7;
  private static final String WITHOUT_ARCHIVE = "-Xshare:auto";

  private final Site site;
  private final Installation waybill;
  private int submitted;

  private Launches(Site site, Installation waybill) {
    this.site = site;
    this.waybill = waybill;
  }

  static List<Figure> measure(Site site) throws Exception {
    WaybillWorker.of(site, WaybillWorker.DEFAULTS, Way.ROUTE, () -> {}).close();
    try (Installation waybill = new Installation(site)) {
      Turn.await(site);
      return new Launches(site, waybill).inTurns();
    }
  }

  private List<Figure> inTurns() {
    List<List<String>> commands =
        List.of(
            List.of("submit", site.queue, "--id-field", "id"),
            List.of("status"),
            List.of("show", site.queue, Site.id(0)),
            List.of("--help"));
    commands.forEach(command -> seconds(command, ""));
    seconds(commands.get(0), "");
    waybill.awaitArchive();
    List<Figure> figures = new ArrayList<>();
    for (List<String> command : commands) {
      List<Double> with = new ArrayList<>();
      List<Double> without = new ArrayList<>();
      for (int i = 0; i < SAMPLES; i++) {
        with.add(seconds(command, ""));
        without.add(seconds(command, WITHOUT_ARCHIVE));
      }
      String name = command.get(0).replace("--", "");
      figures.add(Figure.of(name, "s", with));
      figures.add(Figure.of(name + "-without-archive", "s", without));
    }
    return figures;
  }

  private double seconds(List<String> arguments, String options) {
    String job = arguments.contains("submit") ? "{\"id\": \"" + Site.id(submitted++) + "\"}" : "";
    long start = System.nanoTime();
    try (Child child = waybill.start(arguments, options)) {
      child.input(job).awaitExit().orFail();
      return (System.nanoTime() - start) / 1e9;
    }
  }
}
