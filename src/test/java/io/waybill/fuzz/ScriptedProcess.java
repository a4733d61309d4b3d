package io.waybill.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.function.remote.Connection;
import io.waybill.function.remote.Grant;
import io.waybill.function.remote.Wire;
import io.waybill.runtime.text.Json;
import io.waybill.testkit.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/**
 * A process that takes one job, sends the lines of a script, and from then on behaves well.
 * Whatever the script said, the job must then end, and the worker must let the process leave.
 *
 * <p>In a script, RUN, TICKET and PROCESS stand for their values. The line CUT starts a new
 * connection. After a line that starts with a space, the next follows at once.
 */
final class ScriptedProcess {
  private static final Grant GRANT =
      new Grant(
          "fuzz", List.of("work", "parts")::contains, List.of("default", "m"), "seal", () -> false);
  private static final int MOST_LINES = 50;
  private static final Duration PATIENCE = Duration.ofSeconds(Long.getLong("fuzz.patience", 60));

  private final RemoteWorker worker;
  private final String process;

  /** What the connection's own thread has to do. That is the thread of {@link #play}. */
  private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();

  private final List<JsonNode> heard = new ArrayList<>();
  private Socket socket;

  private final class Socket implements Wire {
    final Connection connection = worker.functions.connect(this, GRANT);
    volatile boolean paused;
    boolean closed;

    @Override
    public void send(byte[] line) {
      later(() -> note(new String(line, UTF_8)));
    }

    @Override
    public void ping() {}

    @Override
    public void later(Runnable task) {
      tasks.add(task);
    }

    @Override
    public void pause() {
      paused = true;
    }

    @Override
    public void resume() {
      later(() -> paused = false);
    }

    @Override
    public void close() {
      later(
          () -> {
            if (!closed) {
              closed = true;
              connection.close();
            }
          });
    }
  }

  ScriptedProcess(RemoteWorker worker, int number) {
    this.worker = worker;
    process = "%032d".formatted(number);
  }

  Outcome play(Sample script) throws InterruptedException {
    greet();
    CompletableFuture<Outcome> job = worker.deliver(process);
    var unused = job.whenComplete((outcome, thrown) -> tasks.add(() -> {}));
    await("a start", () -> !heard("start").isEmpty());
    JsonNode start = heard("start").get(0);
    String run = start.path("run").asText();
    boolean cut = false;
    for (int n = 0; n < MOST_LINES && script.hasMore(); n++) {
      String line = new String(script.lineBytes(), ISO_8859_1);
      if (line.equals("CUT")) {
        cut = true;
        reconnect();
      } else {
        int before = heard.size();
        send(
            line.replace("RUN", run)
                .replace("PROCESS", process)
                .replace("TICKET", start.path("ticket").asText()));
        if (!line.startsWith(" ")) {
          passes(Duration.ofMillis(2), () -> heard.size() > before || socket.connection.isClosed());
        }
      }
    }
    if (!cut) {
      finish(run);
    }
    if (cut || socket.connection.isClosed()) {
      reconnect();
      greet();
    }
    send("{\"type\":\"leave\"}");
    await("the end of the job, and the close", () -> job.isDone() && socket.closed);

    Outcome outcome = job.join();
    assertThat(outcome.sent()).isNotEqualTo(Outcome.Sent.NOTHING);
    // An error names an exception of the worker's only if nothing has judged that.
    assertThat(Objects.toString(outcome.error(), "")).doesNotContain("Exception", "BadInput");
    return outcome;
  }

  /** Returns from the function, ends each step that it is told to run, and leaves. */
  private void finish(String run) throws InterruptedException {
    String output = "{\"type\":\"output\",\"run\":" + run + ",\"call\":%s}\t1";
    send(output.formatted(0));
    send("{\"type\":\"leave\"}");
    for (int ended = 0; !socket.connection.isClosed(); ended++) {
      int next = ended;
      await("a step or the close", () -> heard("go").size() > next || socket.connection.isClosed());
      if (heard("go").size() > next) {
        send(output.formatted(heard("go").get(next).path("call")));
      }
    }
  }

  private void greet() throws InterruptedException {
    socket = socket == null ? new Socket() : socket;
    int before = heard("welcome").size();
    send(
        "{\"type\":\"hello\",\"protocol\":1,\"process\":\"%s\",\"name\":\"fuzz\"}\t{\"functions\":{\"work\":{\"concurrency\":1}}}"
            .formatted(process));
    await("a welcome", () -> heard("welcome").size() > before);
  }

  private void reconnect() throws InterruptedException {
    socket.close();
    await("the cut", () -> socket.closed && !socket.paused && tasks.isEmpty());
    socket = new Socket();
  }

  private void send(String line) throws InterruptedException {
    await("the worker to read on", () -> !socket.paused);
    socket.connection.hear(line.getBytes(ISO_8859_1));
  }

  private void note(String line) {
    String[] parts = line.split("\t", -1);
    assertThat(parts).hasSize(2);
    assertThat(line.indexOf('\n')).isEqualTo(line.length() - 1);
    try {
      heard.add(Json.MAPPER.readTree(parts[0]));
      Json.MAPPER.readTree(parts[1]);
    } catch (JsonProcessingException e) {
      throw new AssertionError("the worker sent " + line, e);
    }
    Target.checkNoAccident(parts[0]);
  }

  private List<JsonNode> heard(String type) {
    return heard.stream().filter(head -> head.path("type").asText().equals(type)).toList();
  }

  private void await(String what, BooleanSupplier condition) throws InterruptedException {
    if (!passes(PATIENCE, condition)) {
      throw new AssertionError("waited in vain for " + what + ", and heard " + heard);
    }
  }

  private boolean passes(Duration patience, BooleanSupplier condition) throws InterruptedException {
    long end = System.nanoTime() + patience.toNanos();
    while (!condition.getAsBoolean() && worker.uncaught.isEmpty()) {
      Runnable task = tasks.poll(end - System.nanoTime(), TimeUnit.NANOSECONDS);
      if (task == null) {
        break;
      }
      task.run();
    }
    if (!worker.uncaught.isEmpty()) {
      throw new AssertionError("a thread of the worker died", worker.uncaught.get(0));
    }
    return condition.getAsBoolean();
  }
}
