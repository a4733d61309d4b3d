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

/** {@code bin/waybill} and its jar, laid out as in the archive. */
final class Installation implements AutoCloseable {
  private final Site site;
  private final Path home = Files.createTempDirectory("waybill-bench");

  Installation(Site site) throws IOException {
    this.site = site;
    String install = "mkdir $0/lib && cp -R bin $0 && cp target/waybill.jar $0/lib";
    Child.run(List.of("sh", "-c", install, home.toString()), Map.of()).orFail();
  }

  Child start(List<String> arguments, String javaOptions) {
    List<String> command = new ArrayList<>(List.of(home.resolve("bin/waybill").toString()));
    command.addAll(arguments);
    return site.start(command, Map.of("JAVA_OPTS", javaOptions));
  }

  /** A command's second run makes the class-data archive, in the background. */
  void awaitArchive() {
    Patience.until("the archive", this::hasArchive);
  }

  private boolean hasArchive() throws IOException {
    try (Stream<Path> folders = Files.list(home.resolve("lib/waybill.jar.classes"))) {
      return folders.anyMatch(folder -> Files.exists(folder.resolve("archive")));
    }
  }

  @Override
  public void close() {
    Child.run(List.of("rm", "-r", home.toString()), Map.of()).orFail();
  }
}
