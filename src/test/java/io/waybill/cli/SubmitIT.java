package io.waybill.cli;

import static io.waybill.support.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.PermanentFailure;
import io.waybill.support.Fault;
import io.waybill.support.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class SubmitIT {
  @RegisterExtension final Rig rig = new Rig();
  private Cli cli;

  @BeforeEach
  void connect() {
    cli = new Cli(rig);
  }

  @Test
  void secondRunAddsOnlyWhatIsNewAndResultsKeepTheOrder() {
    rig.worker("concurrency=32", exchange -> {});
    List<String> jobs =
        IntStream.range(0, 2100).mapToObj(n -> "{\"id\":" + n + ",\"x\":0.10}").toList();
    cli.feed(String.join("\n", jobs.subList(0, 100)), "submit", rig.queue).orFail();

    var again = cli.feed(String.join("\n", jobs), "submit", rig.queue, "-", "--wait", "--json");

    assertThat(again.code()).isZero();
    assertThat(Cli.json(again).get("stored").asInt()).isEqualTo(2000);
    assertThat(Cli.json(again).get("known").asInt()).isEqualTo(100);
    assertThat(Cli.json(again).at("/jobs/done").asInt()).isEqualTo(2100);
    assertThat(cli.run("results", rig.queue).orFail().lines().toList())
        .isEqualTo(
            IntStream.range(0, 2100)
                .mapToObj(n -> "{\"id\":\"" + n + "\",\"result\":" + jobs.get(n) + "}")
                .toList());
    assertThat(cli.run("list", rig.queue, "--json").orFail()).hasLineCount(2100);
    var page = cli.run("list", rig.queue, "--json", "--limit", "2");
    String cursor = page.err().replaceAll("\\D", "");
    assertThat(
            Cli.json(cli.run("list", rig.queue, "--json", "--limit", "1", "--after", cursor))
                .get("id")
                .asText())
        .isEqualTo("2");
  }

  @Test
  void badInputStoresNothing(@TempDir Path folder) throws IOException {
    rig.register("");
    String good = "{}\n".repeat(1500);
    Path broken = Files.writeString(folder.resolve("broken.jsonl"), good + "{oops}\n");

    var malformed = cli.run("submit", rig.queue, broken.toString());
    var reused = cli.feed("{\"id\":1}\n" + good + "{\"id\":1,\"x\":2}", "submit", rig.queue);
    var unknown = cli.feed("{}", "submit", "nope");
    var badUrl = new Cli("http://127.0.0.1:1", rig.db.url()).feed("{}", "submit", rig.queue);

    assertThat(List.of(malformed, reused, unknown, badUrl)).allMatch(exit -> exit.code() == 2);
    assertThat(malformed.err()).hasLineCount(1).contains(broken + ":1501: ");
    assertThat(reused.err()).contains("stdin:1502: the id '1' is already used");
    assertThat(unknown.err()).contains("known: " + rig.queue);
    assertThat(rig.db.number("select count(*) from waybill.jobs")).isZero();
  }

  @Test
  void exitCode3MeansStoredAndDueButNotQueued() throws Exception {
    rig.register("");
    try (Fault away = rig.wire.refuse()) {
      var exit = cli.feed("{\"id\":\"a\"}", "submit", rig.queue);
      assertThat(exit.code()).isEqualTo(3);
      assertThat(exit.err()).contains("1 job stored but not yet queued", "cannot reach the broker");
      cli.feed("{\"id\":\"later\"}", "submit", rig.queue, "--at", "1h", "--ttl", "5m").orFail();
    }
    assertThat(rig.job("later", "round(extract(epoch from expires_at - created_at) / 60)"))
        .isEqualTo("65");

    rig.amqp.queueUnbind(rig.queue, "waybill", rig.queue);
    var returned = cli.feed("{\"id\":\"a\"}", "submit", rig.queue, "--json");
    assertThat(returned.code()).isEqualTo(3);
    assertThat(Cli.json(returned).at("/publishes/returned").asInt()).isEqualTo(1);

    rig.amqp.queueBind(rig.queue, "waybill", rig.queue);
    assertThat(cli.feed("{\"id\":\"a\"}", "submit", rig.queue).orFail())
        .contains("0 new, 1 already known", "1 confirmed", "1 queued");
  }

  @Test
  void waitOutlastsADatabaseOutage() throws Exception {
    rig.register("");
    Cli proxied = new Cli(rig.wire.url(), rig.sql.url());
    var waiting =
        CompletableFuture.supplyAsync(() -> proxied.feed("{}", "submit", rig.queue, "--wait"));
    eventually(() -> assertThat(proxied.err()).contains("no worker is alive"));
    try (Fault away = rig.sql.refuse()) {
      eventually(
          () -> assertThat(proxied.err()).contains("waiting, but cannot reach the database"));
    }

    rig.worker("", exchange -> {});

    assertThat(waiting.join().orFail()).contains("1 done");
  }

  @Test
  void waitSaysThatNoWorkerIsAliveAndFailsOnADeadJob() {
    rig.register("");
    var waiting =
        CompletableFuture.supplyAsync(() -> cli.feed("{}", "submit", rig.queue, "--wait"));
    eventually(() -> assertThat(cli.err()).contains("no worker is alive"));

    rig.worker(
        "",
        exchange -> {
          throw new PermanentFailure("never");
        });

    assertThat(waiting.join().code()).isEqualTo(1);
    assertThat(waiting.join().out()).contains("1 dead");
  }

  @Test
  void tableIsAJobPerRowAndResultsAreATable(@TempDir Path folder) throws IOException {
    rig.worker("", exchange -> {});
    String in =
        Files.writeString(
                folder.resolve("in.csv"), "Reviews\n\nID;Shop;Text\n007;a;=1+1\n;;\n8;b;été\n")
            .toString();
    Path out = folder.resolve("out.csv");
    Path lines = folder.resolve("out.jsonl");

    String twice =
        Files.writeString(folder.resolve("twice.csv"), "a,b,c\nId,item,Id\n1,nail,2\n").toString();
    assertThat(cli.run("submit", rig.queue, twice, "--header-row", "2").err())
        .contains("one of 'column 1', 'column 3' with --id-field");
    assertThat(cli.run("submit", rig.queue, twice, "--id-field", "Id").err())
        .contains("took row 2 of");
    var mistyped = cli.run("submit", rig.queue, in, "--id-field", "key");
    assertThat(mistyped.err()).contains("no column 'key'; the columns are 'ID', 'Shop', 'Text'");
    var submitted = cli.run("submit", rig.queue, in, "--tenant-field", "shop", "--wait");
    assertThat(submitted.code()).isZero();
    assertThat(submitted.err()).contains("took row 3 of");
    assertThat(rig.job("007", "tenant")).isEqualTo("a");
    cli.feed("[[1, 2]]", "submit", rig.queue, "--group", "g", "--wait").orFail();
    cli.run("results", rig.queue, "-o", out.toString()).orFail();
    cli.run("results", rig.queue, "-o", lines.toString()).orFail();

    assertThat(Files.readAllLines(out))
        .hasSize(4)
        .startsWith("\uFEFFid,result,ID_2,Shop,Text", "007,,007,a,'=1+1", "8,,8,b,été")
        .last()
        .asString()
        .endsWith(",\"[1,2]\",,,");
    assertThat(lines)
        .content(UTF_8)
        .isEqualToIgnoringNewLines(cli.run("results", rig.queue).orFail());
  }
}
