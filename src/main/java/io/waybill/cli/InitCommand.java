package io.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE_NEW;

import io.waybill.cli.local.Home;
import io.waybill.cli.output.Words;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "init",
    description = {
      "Write a starter: settings, one route and a few jobs.",
      "It overwrites nothing."
    })
final class InitCommand extends Subcommand {
  /** The files written, and the commands to run next. */
  record Reply(List<String> files, List<String> next) {}

  @Parameters(paramLabel = "DIR", description = "The folder, which is created if need be.")
  Path folder = Path.of("");

  @Option(names = "--java", description = "Make it a Maven project, with a step and its test.")
  boolean java;

  @Option(names = "--python", description = "Write a Python function and its test, and no route.")
  boolean python;

  @Override
  public Integer call() {
    if (java && python) {
      throw new BadInput("choose either --java or --python");
    }
    Map<String, String> files = python ? pythonFiles() : files();
    for (String name : files.keySet()) {
      if (Files.exists(folder.resolve(name), LinkOption.NOFOLLOW_LINKS)) {
        throw new BadInput(folder.resolve(name) + " exists already; nothing was written");
      }
    }
    files.forEach(this::write);
    Reply reply = new Reply(List.copyOf(files.keySet()), next());
    print(reply, () -> describe(reply));
    return Exit.FINE;
  }

  /** Each file's place in the folder, and its source in {@code starter/}. */
  private Map<String, String> files() {
    Map<String, String> files = new TreeMap<>();
    files.put("config/application.properties", "application.properties");
    files.put("jobs.jsonl", "jobs.jsonl");
    files.put(
        "routes/greetings.camel.yaml", (java ? "greetings-java" : "greetings") + ".camel.yaml");
    if (java) {
      files.put("pom.xml", "pom.xml");
      files.put("src/main/java/example/Greeter.java", "Greeter.java");
      files.put("src/test/java/example/GreetingsTest.java", "GreetingsTest.java");
    }
    return files;
  }

  private static Map<String, String> pythonFiles() {
    return new TreeMap<>(
        Map.of(
            "app.py", "app.py",
            "test_app.py", "test_app.py",
            "requirements.txt", "requirements.txt",
            "run", "run.sh"));
  }

  private void write(String name, String source) {
    Path file = folder.resolve(name).toAbsolutePath();
    try (InputStream content = InitCommand.class.getResourceAsStream("starter/" + source)) {
      Files.createDirectories(file.getParent());
      String text = new String(Objects.requireNonNull(content, source).readAllBytes(), UTF_8);
      URI library = Home.find().folder().resolve("sdk/python").toUri();
      Files.writeString(file, text.replace("{library}", library.toString()), CREATE_NEW);
      if (text.startsWith("#!")) {
        var unused = file.toFile().setExecutable(true);
      }
    } catch (IOException e) {
      throw new BadInput(
          "cannot write "
              + file
              + ": "
              + e.getClass().getSimpleName()
              + " "
              + Texts.rootMessage(e));
    }
  }

  private List<String> next() {
    Home home = Home.find();
    String waybill =
        Files.exists(home.script("waybill")) ? Words.quoted(home.script("waybill")) : "waybill";
    if (python) {
      return List.of(
          waybill + " dev", Words.quoted(folder.toAbsolutePath().normalize().resolve("run")));
    }
    List<String> next = new ArrayList<>(List.of("cd " + Words.quoted(folder)));
    if (java) {
      next.add(install(home.folder()));
      next.add("mvn package");
    }
    next.add(waybill + (java ? " run --lib target" : " run"));
    next.add(waybill + " submit greetings jobs.jsonl --wait");
    next.add(waybill + " results greetings");
    return next;
  }

  /** Puts the library, which is in no public repository, into the user's own. */
  private static String install(Path home) {
    Path library = home.resolve("lib/maven");
    return Files.isDirectory(library)
        ? "mvn install:install-file -Dfile=%s -DpomFile=%s"
            .formatted(
                Words.quoted(library.resolve("waybill.jar")),
                Words.quoted(library.resolve("waybill.pom")))
        : "mvn -f " + Words.quoted(home) + " -DskipTests install";
  }

  private void describe(Reply reply) {
    reply.files().forEach(name -> terminal().line("wrote " + folder.resolve(name)));
    terminal().line("");
    if (python) {
      terminal().line("Then run each of these in a terminal of its own:");
    } else {
      terminal()
          .line("Set the two URLs in config/application.properties or the environment. Then,");
      terminal().line("with a second terminal for the commands after `run`:");
    }
    reply.next().forEach(command -> terminal().line("  " + command));
  }
}
