package io.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the command line answers before it needs a server. */
class UsageTest {
  private final Cli cli = new Cli("amqp://127.0.0.1:1", "postgresql://u:hunter2@127.0.0.1:1/d");

  @ParameterizedTest
  @ValueSource(
      strings = {
        "demo",
        "ask",
        "run",
        "submit",
        "status",
        "list",
        "show",
        "results",
        "usage",
        "replay",
        "cancel",
        "pause",
        "resume",
        "prune",
        "erase",
        "queue",
        "check",
        "migrate",
        "init",
        "console",
        "token",
        "completion"
      })
  void everyCommandHasHelp(String command) {
    assertThat(cli.run("--help").orFail()).contains("  " + command + " ");
    assertThat(cli.run(command, "--help").orFail())
        .contains("Usage: waybill " + command, "--json", "--config");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          stauts                        | did you mean status
          submit                        | Missing required parameter
          submit q --wiat               | Unknown option: '--wiat'
          submit q --ttl 5              | write a duration
          submit q --at 2030-01-31      | a time with its zone
          list q --state failed         | choose from [pending, queued
          replay q                      | or give --dead
          replay q a --dead             | but not both
          prune                         | --older-than
          status --config none.conf     | none.conf: no such file
          --config list status          | list: no such file
          --json shwo results a         | did you mean show
          demo no-such.txt              | no-such.txt: no such file
          """)
  void badUsageIsOneLineAndExitCode2(String command, String message) {
    var exit = cli.run(command.split(" "));
    assertThat(exit.code()).isEqualTo(2);
    assertThat(exit.out()).isEmpty();
    assertThat(exit.err()).hasLineCount(1).contains(message);
  }

  @Test
  void unreachableDatabaseIsOneLineWithNoSecret() {
    var exit = cli.run("status");
    assertThat(exit.code()).isEqualTo(1);
    assertThat(exit.err())
        .hasLineCount(1)
        .contains("cannot reach the database at 127.0.0.1:1")
        .doesNotContain("hunter2");
  }

  @Test
  void hostedShellWritesNoFile() {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    PrintStream before = System.err;
    System.setErr(new PrintStream(err, true, UTF_8));
    try {
      assertThat(HostedCommands.run(List.of("results", "q", "-o", "out.csv"), Map.of()))
          .isEqualTo(2);
    } finally {
      System.setErr(before);
    }
    assertThat(err.toString(UTF_8)).contains("-o would write a file on the server");
  }
}
