package io.waybill.cli;

import io.waybill.app.Application;
import io.waybill.app.RouteErrors;
import io.waybill.app.RouteFolder;
import io.waybill.app.Settings;
import io.waybill.app.UserCode;
import io.waybill.runtime.text.BadInput;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.apache.camel.RoutesBuilder;
import org.apache.camel.spi.Resource;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where the user's routes and code are. */
final class RouteFlags {
  static final Path USUAL_FOLDER = Path.of("routes");

  @Option(
      names = "--routes",
      paramLabel = "DIR",
      description =
          "The folder of *.camel.yaml and *.java files, or one route file. Default: WAYBILL_ROUTES, else routes.")
  @Nullable String routes;

  @Option(
      names = "--lib",
      paramLabel = "DIR",
      description = "A folder of your own jars and classes. Default: WAYBILL_LIB.")
  @Nullable String lib;

  /** The folder or file of routes, if one was asked for. */
  Optional<Path> named(Settings settings) {
    return Optional.ofNullable(routes).or(() -> settings.get("waybill.routes")).map(Path::of);
  }

  /** Starts a worker for the routes in {@code folder}, and those in the named classes. */
  Application start(
      Settings settings, @Nullable Path folder, List<String> classes, boolean needsRoute) {
    ClassLoader loader = loader(settings, folder);
    Thread.currentThread().setContextClassLoader(loader);
    List<RoutesBuilder> java =
        classes.stream().map(name -> UserCode.routes(name.strip(), loader)).toList();
    List<Resource> yaml = folder == null ? List.of() : RouteFolder.read(folder);
    if (yaml.isEmpty() && java.isEmpty() && needsRoute) {
      throw new BadInput(
          "there is no *.camel.yaml file in " + folder + "; a route's file name must end so");
    }
    try {
      return Application.start(settings, loader, yaml, java);
    } catch (RuntimeException | LinkageError e) {
      throw RouteErrors.explain(e);
    }
  }

  /** With the Java files in {@code folder}. */
  ClassLoader loader(Settings settings, @Nullable Path folder) {
    return UserCode.loader(
        Optional.ofNullable(lib).or(() -> settings.get("waybill.lib")).map(Path::of).orElse(null),
        folder);
  }
}
