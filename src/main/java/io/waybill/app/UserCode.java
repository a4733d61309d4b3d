package io.waybill.app;

import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.camel.RoutesBuilder;

/** The user's own beans, jars and Java routes. */
public final class UserCode {
  private UserCode() {}

  /** A loader for the classes and the jars in {@code folder}. */
  public static ClassLoader loader(Path folder) {
    if (!Files.isDirectory(folder)) {
      throw new BadInput("there is no folder " + folder + "; mend --lib or WAYBILL_LIB");
    }
    try (Stream<Path> entries = Files.list(folder)) {
      List<URL> urls = new ArrayList<>(List.of(folder.toUri().toURL()));
      for (Path jar : entries.filter(file -> file.toString().endsWith(".jar")).sorted().toList()) {
        urls.add(jar.toUri().toURL());
      }
      return new URLClassLoader(urls.toArray(URL[]::new), UserCode.class.getClassLoader());
    } catch (IOException e) {
      throw new BadInput("cannot read the jars in " + folder + ": " + e);
    }
  }

  /** An instance of the {@code RouteBuilder} called {@code name}. */
  public static RoutesBuilder routes(String name, ClassLoader loader) {
    try {
      return Class.forName(name, true, loader)
          .asSubclass(RoutesBuilder.class)
          .getConstructor()
          .newInstance();
    } catch (ClassNotFoundException e) {
      throw new BadInput(
          "there is no class " + name + "; put its jar in the folder that --lib names");
    } catch (ClassCastException | NoSuchMethodException | IllegalAccessException e) {
      throw new BadInput(
          name + " must be a public RouteBuilder with a public constructor that takes nothing");
    } catch (ReflectiveOperationException | LinkageError e) {
      throw new BadInput("cannot create " + name + ": " + Texts.rootMessage(e));
    }
  }
}
