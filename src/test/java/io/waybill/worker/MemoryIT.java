package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP;
import io.waybill.support.Child;
import io.waybill.support.Jar;
import io.waybill.support.Rig;
import io.waybill.support.Servers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A worker with a 256 MB heap and default options, beside a queue of small jobs. */
class MemoryIT {
  private static final int MIB = 1024 * 1024;

  @RegisterExtension final Rig rig = new Rig();
  @TempDir Path folder;
  private final String small = rig.anotherQueue();

  /** The step of the large jobs. */
  public static final class Work {
    public int run(Object body) throws InterruptedException {
      if (body.equals("fill the heap")) {
        List<byte[]> hoard = new ArrayList<>();
        while (hoard.size() < 1000) {
          hoard.add(new byte[MIB]);
        }
      }
      while (!Files.exists(Path.of(System.getenv("GATE")))) {
        Thread.sleep(20);
      }
      return body.toString().length();
    }
  }

  @Test
  void backlogOfLargePayloadsIsDoneAtItsFirstAttempt() throws Exception {
    rig.register("");
    byte[] text = ('"' + "x".repeat(12 * MIB) + '"').getBytes(UTF_8);
    for (int i = 0; i < 32; i++) {
      // From a plain client, so that the ledger does not have them yet. Some have no id.
      var properties = new AMQP.BasicProperties.Builder().messageId(i % 8 == 7 ? null : "j" + i);
      rig.publish(properties.build(), text);
    }

    Child worker = start();
    eventually(() -> assertThat(count(rig.queue)).as(worker::err).isEqualTo(32));
    smallJobsRun();
    Files.createFile(folder.resolve("gate"));

    eventually(() -> assertThat(rig.count("done")).as(worker::err).isEqualTo(32 + 20));
    assertThat(
            rig.db.column(
                "select distinct concat(attempts, ' ', result) from waybill.jobs where queue = ?",
                rig.queue))
        .containsExactly("1 " + 12 * MIB);
    assertThat(worker.stop().err()).doesNotContain("WARN", "ERROR");
  }

  @Test
  void payloadThatWouldFillTheHeapAsATreeIsDeadByTheStatedLimit() throws Exception {
    Child worker = start();
    String dense = "[" + "{},".repeat(4 * MIB) + "{}]";
    rig.publish("a", dense);
    rig.publish("b", dense);

    rig.awaitState("a", "dead");
    rig.awaitState("b", "dead");

    assertThat(rig.job("a", "error")).contains("half of the worker's heap", "-Xmx");
    assertThat(rig.job("a", "attempts")).isEqualTo("0");
    smallJobsRun();
    assertThat(worker.stop().code()).isZero();
  }

  @Test
  void workerWhoseHeapFillsExitsAndLeavesItsClaimToLapse() throws Exception {
    Child worker = start();
    rig.publish("hog", "\"fill the heap\"");

    Child.Exit exit = worker.awaitExit();

    assertThat(exit.code()).isEqualTo(1);
    assertThat(exit.err()).contains("ran out of memory");
    assertThat(rig.job("hog", "concat(state, failures)")).isEqualTo("running0");
  }

  private Child start() throws IOException {
    Files.writeString(
        folder.resolve("routes.camel.yaml"),
        """
        - from: {uri: 'waybill:%s', steps: [bean: {beanType: '%s'}]}
        - from: {uri: 'waybill:%s', steps: [setBody: {constant: ok}]}
        """
            .formatted(rig.queue, Work.class.getName(), small));
    Child worker =
        rig.closeLater(
            new Jar(Servers.shared().amqpUrl(), rig.db.url())
                .withTestClasses()
                .withEnv("GATE", folder.resolve("gate").toString())
                .start("run", "--routes", folder.toString()));
    worker.awaitOutput("queue=" + rig.queue + " is being consumed");
    worker.awaitOutput("queue=" + small + " is being consumed");
    return worker;
  }

  private void smallJobsRun() {
    rig.db.execute(
        "select waybill.submit(?, 'small-' || n, '1') from generate_series(1, 20) n", small);
    eventually(() -> assertThat(rig.count("done")).isEqualTo(20));
  }

  private long count(String queue) {
    return rig.db.number("select count(*) from waybill.jobs where queue = ?", queue);
  }
}
