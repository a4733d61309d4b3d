package io.waybill.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A child process whose output is kept. It does not inherit this process's Waybill settings. */
public final class Child implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(5);

  /** What a finished process left behind. */
  public record Exit(int code, String out, String err) {
    /** Standard output, or a failure that shows everything if the exit code is not 0. */
    public String orFail() {
      if (code != 0) {
        throw new AssertionError("exit code " + code + "\n" + out + err);
      }
      return out;
    }
  }

  private final Process process;
  private final Path out;
  private final Path err;

  public Child(List<String> command, Map<String, String> environment) {
    try {
      out = Files.createTempFile("waybill-", ".out");
      err = Files.createTempFile("waybill-", ".err");
      var builder = new ProcessBuilder(command);
      builder
          .environment()
          .keySet()
          .removeIf(name -> name.matches("WAYBILL_(?!SERVICES_).*|OTEL_.*|TRACE(PARENT|STATE)"));
      builder.environment().putAll(environment);
      process = builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs a command to its end, with nothing on standard input. */
  public static Exit run(List<String> command, Map<String, String> environment) {
    try (var child = new Child(command, environment)) {
      return child.input("").awaitExit();
    }
  }

  /** Writes the text to standard input and closes it. */
  public Child input(String text) {
    try (OutputStream stdin = process.getOutputStream()) {
      stdin.write(text.getBytes(UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException("the process does not read its input:\n" + err(), e);
    }
    return this;
  }

  public long pid() {
    return process.pid();
  }

  public boolean alive() {
    return process.isAlive();
  }

  public String out() {
    return read(out);
  }

  public String err() {
    return read(err);
  }

  /** Waits for the text on either stream, and fails at once if the process ends without it. */
  public void awaitOutput(String text) {
    Patience.until("the output " + text, () -> !alive() || printed(text));
    if (!printed(text)) {
      throw new AssertionError("ended without printing " + text + ":\n" + out() + err());
    }
  }

  public Exit awaitExit() {
    return new Exit(awaitCode(), out(), err());
  }

  /** Waits for the end, and leaves the output unread. */
  public int awaitCode() {
    try {
      if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
        throw new AssertionError("still running after " + PATIENCE + ":\n" + out() + err());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
    return process.exitValue();
  }

  /** SIGTERM, and waits for the end. */
  public Exit stop() {
    process.destroy();
    return awaitExit();
  }

  /** SIGKILL, and waits for the end. */
  public void kill() {
    process.destroyForcibly().onExit().join();
  }

  /** SIGSTOP until the fault is closed. */
  public Fault freeze() {
    signal("STOP");
    return new Fault(() -> signal("CONT"));
  }

  @Override
  public void close() {
    kill();
    try {
      Files.deleteIfExists(out);
      Files.deleteIfExists(err);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void signal(String name) {
    if (alive()) {
      run(List.of("sh", "-c", "kill -" + name + " " + pid()), Map.of()).orFail();
    }
  }

  private boolean printed(String text) {
    return out().contains(text) || err().contains(text);
  }

  private static String read(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
