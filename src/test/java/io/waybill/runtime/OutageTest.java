package io.waybill.runtime;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class OutageTest {
  private static final String BEGAN = "Waiting for the well: ";
  private static final String ENDED = "No longer waiting for the well";

  private final ByteArrayOutputStream log = new ByteArrayOutputStream();
  private final PrintStream before = System.err;

  @BeforeEach
  void listen() {
    System.setErr(new PrintStream(log, true, UTF_8));
  }

  @AfterEach
  void stopListening() {
    System.setErr(before);
  }

  private List<String> logged() {
    return log.toString(UTF_8)
        .lines()
        .filter(line -> line.contains("the well"))
        .map(line -> line.replaceAll(".* Outage - |, after .*", ""))
        .toList();
  }

  @Test
  void waitJustAfterAnOutageIsKnownButNotLoggedAsAnother() {
    var outage = new Outage("the well", Duration.ofDays(1));
    outage.began("dry");
    outage.ended();

    outage.began("still filling");
    assertThat(outage.cause()).contains("still filling");
    outage.ended();

    assertThat(outage.cause()).isEmpty();
    assertThat(logged()).containsExactly(BEGAN + "dry", ENDED);
  }

  @Test
  void laterWaitIsAnotherOutage() {
    var outage = new Outage("the well", Duration.ZERO);
    for (String why : List.of("dry", "frozen")) {
      outage.began(why);
      outage.began(why);
      outage.ended();
    }

    assertThat(logged()).containsExactly(BEGAN + "dry", ENDED, BEGAN + "frozen", ENDED);
  }

  @Test
  void waitThatOutlastsTheTailIsLogged() throws InterruptedException {
    Duration tail = Duration.ofMillis(200);
    var outage = new Outage("the well", tail);
    outage.began("dry");
    outage.ended();

    outage.began("frozen");
    Thread.sleep(tail.multipliedBy(2).toMillis());
    outage.began("frozen");
    outage.ended();

    assertThat(logged()).containsExactly(BEGAN + "dry", ENDED, BEGAN + "frozen", ENDED);
  }
}
