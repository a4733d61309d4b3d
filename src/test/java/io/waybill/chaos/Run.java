package io.waybill.chaos;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Plays faults one after another on the same workers and servers. Episodes are judged only when
 * their rig is taken down, so that a duplicate which turns up minutes later still counts.
 */
final class Run implements AutoCloseable {
  private final Pace pace;
  private final Random seeds;
  private final Map<List<String>, Rig> rigs = new HashMap<>();
  private final List<Episode> unjudged = new ArrayList<>();
  private final List<Outcome> outcomes = new ArrayList<>();
  private String versions = "";
  private int played;

  Run(Pace pace, long seed) {
    this.pace = pace;
    this.seeds = new Random(seed);
  }

  void play(Scenario scenario) throws IOException, InterruptedException {
    List<String> options = scenario.serverOptions();
    if (!rigs.containsKey(options)) {
      rigs.put(options, new Rig(pace, options));
    }
    Rig rig = rigs.get(options);
    versions = rig.servers.versions();
    var episode = new Episode(scenario, rig, ++played, seeds.nextLong());
    unjudged.add(episode);
    Instant start = Instant.now();
    boolean playedOut = episode.play();
    Outcome soFar = episode.outcome();
    System.err.printf(
        "chaos: %s %s after %d s%n",
        scenario,
        soFar.passed() ? "held" : "FAILED " + soFar.failures() + "; logs: " + rig.folder,
        Duration.between(start, Instant.now()).toSeconds());
    if (!playedOut || scenario.burdensItsRig()) {
      retire(options);
    }
  }

  String versions() {
    return versions;
  }

  List<Outcome> finish() {
    close();
    return List.copyOf(outcomes);
  }

  private void retire(List<String> options) {
    try (Rig rig = rigs.remove(options)) {
      unjudged.stream().filter(e -> e.rig == rig).map(Episode::outcome).forEach(outcomes::add);
      unjudged.removeIf(episode -> episode.rig == rig);
    }
  }

  @Override
  public void close() {
    List.copyOf(rigs.keySet()).forEach(this::retire);
  }
}
