package io.waybill.app;

import io.waybill.runtime.text.BadInput;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.camel.spi.Resource;
import org.apache.camel.support.ResourceHelper;

/** The user's YAML routes. */
public final class RouteFolder {
  private RouteFolder() {}

  /** The {@code *.camel.yaml} files directly in {@code folder}, or that one file. */
  public static List<Resource> read(Path folder) {
    if (!Files.exists(folder)) {
      throw new BadInput(
          "there is no folder "
              + folder
              + "; name the one with your *.camel.yaml files in --routes or WAYBILL_ROUTES");
    }
    try (Stream<Path> entries =
        Files.isDirectory(folder)
            ? Files.list(folder).filter(RouteFolder::isRoute)
            : Stream.of(folder)) {
      List<Resource> routes = new ArrayList<>();
      for (Path file : entries.sorted().toList()) {
        // Camel takes all that follows a name's first dot for its kind, as in orders.v2.camel.yaml.
        String name =
            String.valueOf(file.getFileName()).replaceAll("\\.(?=.*\\.camel\\.yaml$)", "_");
        routes.add(
            ResourceHelper.fromBytes(
                file.resolveSibling(name).toString(), Files.readAllBytes(file)));
      }
      return routes;
    } catch (IOException e) {
      throw new BadInput("cannot read the routes in " + folder + ": " + e);
    }
  }

  /** Changes when a route or a Java file there does. */
  public static String fingerprint(Path folder) {
    File[] files = folder.toFile().listFiles((same, name) -> name.matches("[^.].*\\.(yaml|java)"));
    return Stream.of(files == null ? new File[] {folder.toFile()} : files)
        .map(file -> file + " " + file.length() + " " + file.lastModified())
        .sorted()
        .collect(Collectors.joining("\n"));
  }

  /** Editors and macOS leave hidden companions with the same ending. */
  private static boolean isRoute(Path file) {
    return String.valueOf(file.getFileName()).matches("[^.].*\\.camel\\.yaml");
  }
}
