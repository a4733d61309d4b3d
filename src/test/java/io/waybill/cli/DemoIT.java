package io.waybill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.cli.output.Words;
import io.waybill.example.SummaryRoute;
import io.waybill.http.Http;
import io.waybill.support.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The demo from an installed copy, through a link, on servers of its own. */
class DemoIT {
  private static final String NOWHERE = "://127.0.0.1:1/mine";

  @TempDir Path folder;

  @Test
  void demoRunsAndItsKeptServersServeTheCommandsItPrints() throws IOException {
    Path home = install(folder.resolve("my tools"));
    Path link =
        Files.createSymbolicLink(folder.resolve("waybill"), Path.of("my tools/bin/waybill"));

    Child.Exit demo;
    int status;
    try (var running =
        new Child(
            List.of(link.toString(), "demo", "--keep", "--console"),
            Map.of("WAYBILL_AMQP_URL", "amqp" + NOWHERE, "WAYBILL_DB_URL", "postgres" + NOWHERE))) {
      running.awaitOutput("/#/sign-in/");
      try {
        String[] parts = line(running.err(), "http://\\S+/#/sign-in/\\w+").split("/#/sign-in/", -1);
        Http console = Http.at(parts[0]);
        String session = console.as(parts[1]).post("/api/session", "").text("/token");
        status = console.as(session).get("/api/queues/summaries/jobs/no-text").status();
      } finally {
        demo = running.stop();
      }
    }

    String use = line(demo.err(), "eval .*") + "; ";
    try {
      assertThat(demo.orFail().replaceAll("\\s+", " "))
          .contains("README.md Bees make honey.", "Acks sent: 2. Attempts: 1.")
          .containsPattern(
              "A job with children One job was given README.md\\. .* their summaries: Bees make honey\\.")
          .contains("stored 4", "confirmed 5", "done 3", " acks sent 4", "nacks sent 2", "dead 1");
      assertThat(shell(use + line(demo.out(), "(?<=\\$ ).* show .*"))).contains("the job is dead");

      Map<String, String> urls = new HashMap<>();
      shell(use + "env | grep '^WAYBILL_.*_URL='")
          .lines()
          .forEach(url -> urls.put(url.split("=", 2)[0], url.split("=", 2)[1]));
      assertThat(status).isEqualTo(200);
      assertThat(
              new Cli(urls.get("WAYBILL_AMQP_URL"), urls.get("WAYBILL_DB_URL"))
                  .run("token", "list")
                  .out())
          .startsWith("No tokens");
      javaRouteSummarises(home, urls);
    } finally {
      shell(line(demo.err(), "WAYBILL_SERVICES_DIR=.* down"));
    }
  }

  /** Here, because the example's queue has a fixed name and the shared broker is not ours alone. */
  private static void javaRouteSummarises(Path home, Map<String, String> urls) {
    var cli = new Cli(urls.get("WAYBILL_AMQP_URL"), urls.get("WAYBILL_DB_URL"));
    var run =
        List.of(
            home.resolve("bin/waybill").toString(), "run", "--class", SummaryRoute.class.getName());
    try (var worker = new Child(run, urls)) {
      worker.awaitOutput("is being consumed");
      cli.feed("{\"text\":\"Wasps do not.\"}", "submit", "summaries", "--wait").orFail();
      assertThat(cli.run("results", "summaries").out()).contains("\"summary\":\"Wasps do not.\"");
    }
  }

  private static Path install(Path home) throws IOException {
    Files.createDirectories(home.resolve("lib"));
    Files.copy(Path.of("target", "waybill.jar"), home.resolve("lib/waybill.jar"));
    Files.writeString(home.resolve("README.md"), "Bees make honey.");
    shell("cp -R bin " + Words.quoted(home));
    return home;
  }

  private static String line(String output, String pattern) {
    Matcher found = Pattern.compile(pattern).matcher(output);
    assertThat(found.find()).as("%s in:%n%s", pattern, output).isTrue();
    return found.group();
  }

  private static String shell(String command) {
    return Child.run(List.of("bash", "-ec", command), Map.of()).orFail();
  }
}
