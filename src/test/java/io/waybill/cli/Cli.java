package io.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.cli.output.Terminal;
import io.waybill.runtime.text.Json;
import io.waybill.support.Child.Exit;
import io.waybill.support.Rig;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.Map;

/** Runs commands in this JVM, on one test's servers. */
public final class Cli {
  private final Map<String, String> urls;
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();

  public Cli(String amqpUrl, String dbUrl) {
    urls = Map.of("waybill.amqp.url", amqpUrl, "waybill.db.url", dbUrl);
  }

  public Cli(Rig rig) {
    this(rig.wire.url(), rig.db.url());
  }

  public Exit run(String... arguments) {
    return feed("", arguments);
  }

  /** Runs a command with {@code input} on its standard input. */
  public Exit feed(String input, String... arguments) {
    var out = new ByteArrayOutputStream();
    var terminal = new Terminal(new ByteArrayInputStream(input.getBytes(UTF_8)), out, err, false);
    err.reset();
    int code = new Main(terminal, urls).run(arguments);
    return new Exit(code, out.toString(UTF_8), err());
  }

  /** What the latest command has written to standard error so far. */
  public String err() {
    return err.toString(UTF_8);
  }

  /** Standard output as one JSON value. */
  public static JsonNode json(Exit exit) {
    try {
      return Json.MAPPER.readTree(exit.out());
    } catch (JsonProcessingException e) {
      throw new AssertionError(exit.toString(), e);
    }
  }
}
