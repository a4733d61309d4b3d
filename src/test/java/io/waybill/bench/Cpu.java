package io.waybill.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Seconds of CPU time, as Linux's {@code /proc} has them. */
record Cpu(double postgres, double rabbit, double jvm) {
  private static final double TICKS_PER_SECOND = 100;
  private static final Path SERVERS =
      Path.of(System.getenv().getOrDefault("WAYBILL_SERVICES_DIR", "target/services"), "data");

  static Cpu used() {
    return new Cpu(server("postgres"), server("rabbit1"), of(ProcessHandle.current().pid()));
  }

  Cpu since(Cpu before) {
    return new Cpu(postgres - before.postgres, rabbit - before.rabbit, jvm - before.jvm);
  }

  /** A process with those of its children that have ended, such as autovacuum's workers. */
  static double of(long pid) {
    try {
      String stat = Files.readString(Path.of("/proc/" + pid + "/stat"));
      String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
      return Stream.of(11, 12, 13, 14).mapToLong(i -> Long.parseLong(fields[i])).sum()
          / TICKS_PER_SECOND;
    } catch (IOException ended) {
      // Its time has passed to its parent, which is read last.
      return 0;
    }
  }

  private static double server(String name) {
    try {
      long pid = Long.parseLong(Files.readString(SERVERS.resolve(name + ".pid")).strip());
      Stream<ProcessHandle> children = ProcessHandle.of(pid).orElseThrow().descendants();
      return children.mapToDouble(child -> of(child.pid())).sum() + of(pid);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
