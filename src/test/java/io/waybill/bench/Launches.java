package io.waybill.bench;

import io.waybill.support.Child;
import io.waybill.support.Patience;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Small commands through {@code bin/waybill}, with its class-data archive and without. */
final class Launches {
  private static final int SAMPLES = 7;
  private static final String WITHOUT_ARCHIVE = "-Xshare:auto";

  private final Site site;
  private final Path home;
  private int submitted;

  private Launches(Site site, Path home) {
    this.site = site;
    this.home = home;
  }

  static List<Figure> measure(Site site) throws Exception {
    WaybillWorker.of(site, WaybillWorker.DEFAULTS, Way.ROUTE, () -> {}).close();
    Path home = Files.createTempDirectory("waybill-bench");
    try {
      String install = "mkdir $0/lib && cp -R bin $0 && cp target/waybill.jar $0/lib";
      Child.run(List.of("sh", "-c", install, home.toString()), Map.of()).orFail();
      Turn.await(site);
      return new Launches(site, home).inTurns();
    } finally {
      Child.run(List.of("rm", "-r", home.toString()), Map.of()).orFail();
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
    Patience.until("the archive", this::hasArchive);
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

  private boolean hasArchive() throws IOException {
    try (Stream<Path> folders = Files.list(home.resolve("lib/waybill.jar.classes"))) {
      return folders.anyMatch(folder -> Files.exists(folder.resolve("archive")));
    }
  }

  private double seconds(List<String> arguments, String options) {
    List<String> command = new ArrayList<>(List.of(home.resolve("bin/waybill").toString()));
    command.addAll(arguments);
    String job = arguments.contains("submit") ? "{\"id\": \"" + Site.id(submitted++) + "\"}" : "";
    Map<String, String> environment =
        Map.of(
            "WAYBILL_AMQP_URL",
            site.amqpUrl,
            "WAYBILL_DB_URL",
            site.db.url(),
            "JAVA_OPTS",
            options);
    long start = System.nanoTime();
    try (Child child = new Child(command, environment)) {
      child.input(job).awaitExit().orFail();
      return (System.nanoTime() - start) / 1e9;
    }
  }
}
