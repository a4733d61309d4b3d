package io.waybill.cli.local;

import io.waybill.cli.output.Words;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The checkout or the unpacked archive that this jar belongs to. */
public record Home(Path folder) {
  /** The jar is {@code target/waybill.jar} in one, and {@code lib/waybill.jar} in the other. */
  public static Home find() {
    try {
      Path jar = Path.of(Home.class.getProtectionDomain().getCodeSource().getLocation().toURI());
      return new Home(jar.resolve("../..").normalize());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  public Path script(String name) {
    return folder.resolve("bin").resolve(name);
  }

  /** A script as it would be typed in the current folder. */
  public String command(String name) {
    return Words.quoted(folder.equals(Path.of("").toAbsolutePath()) ? "bin/" + name : script(name));
  }

  /** The project's own documents. */
  public List<String> documents() {
    Path docs = folder.resolve("docs");
    try (Stream<Path> pages = Files.isDirectory(docs) ? Files.walk(docs) : Stream.empty()) {
      return Stream.concat(
              Stream.of(folder.resolve("README.md")).filter(Files::exists),
              pages.filter(page -> page.toString().endsWith(".md")).sorted())
          .map(Path::toString)
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
