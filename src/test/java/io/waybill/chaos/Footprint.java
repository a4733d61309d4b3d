package io.waybill.chaos;

import io.waybill.support.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a worker holds at one moment. It is read from Linux's {@code /proc}, and with {@code jcmd}.
 */
record Footprint(long heapKib, long threads, long databaseConnections, long brokerConnections) {
  /** The heap is what a full collection leaves. Its classes are listed in {@code histogram}. */
  static Footprint of(Child worker, Rig rig, Path histogram) throws IOException {
    Path process = Path.of("/proc", Long.toString(worker.pid()));
    List<Integer> ports = portsCalledBy(process);
    long threads;
    try (Stream<Path> tasks = Files.list(process.resolve("task"))) {
      threads = tasks.count();
    }
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    String classes =
        Child.run(
                List.of(
                    jcmd,
                    "-J-XX:TieredStopAtLevel=1",
                    Long.toString(worker.pid()),
                    "GC.class_histogram"),
                Map.of())
            .orFail()
            .strip();
    Files.writeString(histogram, classes);
    return new Footprint(
        Long.parseLong(classes.substring(classes.lastIndexOf(' ') + 1)) / 1024,
        threads,
        Collections.frequency(ports, rig.postgres.port()),
        Collections.frequency(ports, rig.wire.proxies().get(0).port()));
  }

  private static List<Integer> portsCalledBy(Path process) throws IOException {
    Set<String> open;
    try (Stream<Path> files = Files.list(process.resolve("fd"))) {
      open = files.map(Footprint::target).collect(Collectors.toCollection(HashSet::new));
    }
    var ports = new ArrayList<Integer>();
    for (String table : List.of("net/tcp", "net/tcp6")) {
      if (Files.exists(process.resolve(table))) {
        Files.readAllLines(process.resolve(table)).stream()
            .map(line -> line.strip().split(" +"))
            // Taken out, because a table that changes while it is read can repeat a line.
            .filter(fields -> open.remove("socket:[" + fields[9] + "]"))
            .map(fields -> Integer.parseInt(fields[2].substring(fields[2].indexOf(':') + 1), 16))
            .forEach(ports::add);
      }
    }
    return ports;
  }

  private static String target(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString();
    } catch (IOException closedMeanwhile) {
      return "";
    }
  }

  @Override
  public String toString() {
    return "%d KiB of heap, %d threads, %d database and %d broker connections"
        .formatted(heapKib, threads, databaseConnections, brokerConnections);
  }
}
