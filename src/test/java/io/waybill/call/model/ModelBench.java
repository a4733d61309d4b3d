package io.waybill.call.model;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.call.model.StandIn.Answer;
import io.waybill.call.model.StandIn.Seen;
import io.waybill.support.Child;
import io.waybill.support.Jar;
import io.waybill.support.Patience;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Scanner;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * The figures in docs/reference/model-limits.md; {@code bin/bench-models} runs it. Each process has
 * 256 MB, unless its case says otherwise.
 */
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class ModelBench extends ModelRig {
  private static final Duration WARM_UP = Duration.ofSeconds(10);
  private static final int HEAP_MIB = 768;
  private static final Duration MEASURED = Duration.ofSeconds(60);

  /** What the workers know the server's limit from. */
  enum Told {
    SETTINGS,
    HEADERS,
    REFUSALS;

    Answer state(String unit, long limit, Answer answer) {
      return this == HEADERS ? answer.with("x-ratelimit-limit-" + unit, "" + limit) : answer;
    }
  }

  @TempDir Path folder;
  private final AtomicLong used = new AtomicLong();
  private final AtomicLong refused = new AtomicLong();

  @ParameterizedTest
  @EnumSource
  void requestsPerMinute(Told told) throws Exception {
    Window window = new Window(Window.Kind.SLIDING, 3000, 1);
    server.answer(
        request -> told.state("requests", 3000, limited(window, 1, StandIn.echo(request))));
    measure(told, "requestsPerMinute", 3000, 3000);
  }

  @ParameterizedTest
  @EnumSource
  void tokensPerMinute(Told told) throws Exception {
    Window window = new Window(Window.Kind.SLIDING, 1_000_000, 10);
    Random random = new Random(1);
    server.answer(
        request -> {
          // Not the four characters a token that the workers assume.
          int input = request.prompt().length() / 3;
          int output = 20 + random.nextInt(200);
          Answer good = StandIn.chat("text", "stop", input, output);
          return told.state("tokens", 1_000_000, limited(window, input + output, good));
        });
    measure(told, "tokensPerMinute", 1_000_000, 1_000_000);
  }

  /** Too short a run to leave the learning out of it. */
  @ParameterizedTest
  @EnumSource(names = {"HEADERS", "REFUSALS"})
  void fourHundredJobs(Told told) throws Exception {
    Window window = new Window(Window.Kind.SLIDING, 600, 1);
    server.answer(
        request -> told.state("requests", 600, limited(window, 1, StandIn.echo(request))));
    for (int i = 0; i < 3; i++) {
      batchWorker(jar(), folder);
    }
    jar().run("submit", rig.queue, requests(400, () -> 200), "--wait").orFail();
    List<Seen> seen = server.seen();
    double seconds = (seen.get(seen.size() - 1).nanos() - seen.get(0).nanos()) / 1e9;
    System.out.printf(
        "three workers, 400 jobs at 600 a minute, from %s: %.1f s, or %.1f%% of the allowed rate; %d of %d calls refused%n",
        told, seconds, 100 * 40 / seconds, refused.get(), server.count());
  }

  /** The last ten calls wait at the server for longer than the route's timeout. */
  @Test
  void oneCallAtATime() throws Exception {
    Semaphore place = new Semaphore(1, true);
    server.answer(
        request -> {
          place.acquire();
          Thread.sleep(15_000);
          place.release();
          return StandIn.echo(request);
        });
    batchWorker(jar(), folder);
    jar().run("submit", rig.queue, requests(50, () -> 200)).orFail();
    while (rig.count("done") + rig.count("dead") < 50) {
      Thread.sleep(5000);
    }
    System.out.printf(
        "one call at a time, 15 s each: %d calls for %d done jobs; %d failed attempts; the longest call took %d s%n",
        server.count(),
        rig.count("done"),
        failures(),
        rig.db.number("select max(latency_millis) / 1000 from waybill.calls"));
  }

  @Test
  void maxConcurrent() throws Exception {
    Semaphore places = new Semaphore(20);
    server.answer(
        request -> {
          if (!places.tryAcquire()) {
            refused.incrementAndGet();
            return StandIn.rateLimit(1000);
          }
          Thread.sleep(1000);
          places.release();
          used.incrementAndGet();
          return StandIn.echo(request);
        });
    measure(Told.SETTINGS, "maxConcurrent", 20, 20 * 60);
  }

  @Test
  void thousandInFlight() throws Exception {
    CountDownLatch all = new CountDownLatch(1000);
    server.answer(
        request -> {
          all.countDown();
          all.await(2, TimeUnit.MINUTES);
          return StandIn.echo(request);
        });
    batchWorker(jar().withEnv("BATCH_CONCURRENCY", "1000"), folder);
    jar().run("submit", rig.queue, requests(3000, () -> 1000), "--wait").orFail();
    System.out.printf(
        "one worker: %d calls in flight at once; %d calls for %d done jobs%n",
        server.mostInFlight(), server.count(), rig.count("done"));
  }

  /** Calls take 5 to 15 s. */
  @Test
  void tenThousandInFlight() throws Exception {
    tenThousand(0.5);
  }

  /** Every call takes 10 s, so they end in bursts. */
  @Test
  void tenThousandInStep() throws Exception {
    tenThousand(0);
  }

  /** The ideal is a call for each slot in every ten seconds. It reads Linux's {@code /proc}. */
  private void tenThousand(double spread) throws Exception {
    int slots = 10_000;
    int seconds = 10;
    Child model =
        rig.closeLater(
            new Child(
                List.of(
                    jdkTool("java"),
                    "-Xmx1g",
                    "-cp",
                    System.getProperty("java.class.path"),
                    SlowModel.class.getName(),
                    "" + seconds,
                    "" + spread),
                Map.of()));
    model.awaitOutput(" is the port");
    String url = "http://127.0.0.1:" + model.out().replaceFirst("(?s) .*", "");
    Jar jar =
        jar()
            .withEnv("OPENAI_BASE_URL", url + "/v1")
            .withEnv("BATCH_CONCURRENCY", "" + slots)
            .withEnv("BATCH_VIRTUAL", "" + (Runtime.version().feature() >= 24))
            .withJvmOption("-XX:TieredStopAtLevel=4")
            .withJvmOption("-XX:-UseSerialGC")
            .withJvmOption("-XX:+UseG1GC")
            .withJvmOption("-Xmx" + HEAP_MIB + "m");
    Child worker = batchWorker(jar, folder);
    // So that the submit takes no CPU from the calls.
    jar().run("pause", rig.queue).orFail();
    jar().run("submit", rig.queue, requests(9 * slots, () -> 1000)).orFail();
    jar().run("resume", rig.queue).orFail();

    long start = System.nanoTime();
    while (Counts.at(url).most() < slots && System.nanoTime() - start < 40e9) {
      Thread.sleep(500);
    }
    double ramp = (System.nanoTime() - start) / 1e9;
    Thread.sleep(WARM_UP.toMillis());
    Counts before = Counts.at(url);
    Duration cpuBefore = cpu(worker);
    Thread.sleep(3000L * seconds);
    Counts after = Counts.at(url);
    long calls = after.answered() - before.answered();
    double cpuMillis = (double) cpu(worker).minus(cpuBefore).toMillis();
    double rate = calls * 1e9 / (double) (after.nanos() - before.nanos());
    String status = Files.readString(Path.of("/proc/" + worker.pid() + "/status"));
    jcmd(worker, "GC.run");
    System.out.printf(
        "one worker, concurrency=%d, %d s a call: %.0f calls a second, or %.1f%% of the ideal, after"
            + " a ramp of %.0f s; at most %d in flight; %.2f ms of its CPU a call; %d threads;"
            + " %d MiB of heap after a GC, of %d; %d MiB resident; %d failed attempts%n",
        slots,
        seconds,
        rate,
        100 * rate * seconds / slots,
        ramp,
        after.most(),
        cpuMillis / (double) calls,
        numberAfter("Threads:", status),
        numberAfter("used", jcmd(worker, "GC.heap_info")) / 1024,
        HEAP_MIB,
        numberAfter("VmRSS:", status) / 1024,
        failures());
  }

  /** What a {@link SlowModel} has seen. */
  private record Counts(long answered, long most, long nanos) {
    static Counts at(String url) throws IOException {
      try (InputStream in = URI.create(url + "/counts").toURL().openStream()) {
        Scanner numbers = new Scanner(in, UTF_8);
        return new Counts(numbers.nextLong(), numbers.nextLong(), numbers.nextLong());
      }
    }
  }

  private static Duration cpu(Child process) {
    return ProcessHandle.of(process.pid()).orElseThrow().info().totalCpuDuration().orElseThrow();
  }

  private static String jdkTool(String name) {
    return Path.of(System.getProperty("java.home"), "bin", name).toString();
  }

  private static String jcmd(Child process, String command) {
    return Child.run(List.of(jdkTool("jcmd"), "" + process.pid(), command), Map.of()).orFail();
  }

  private static long numberAfter(String label, String text) {
    return Long.parseLong(text.replaceFirst("(?s).*?" + label + "\\s*(\\d+).*", "$1"));
  }

  @Test
  void largestBatchFile() throws Exception {
    String file = requests(50_000, () -> 3870);
    server.answer(request -> StandIn.chat(request.prompt().substring(0, 1000), "stop"));
    Child worker = batchWorker(jar(), folder);
    long start = System.nanoTime();
    Child submit = rig.closeLater(jar().start("submit", rig.queue, file, "--wait"));
    for (int calls = 5000; calls <= 25_000; calls += 5000) {
      int reached = calls;
      Patience.until(reached + " calls", () -> server.count() >= reached);
    }
    worker.kill();
    submit.kill();
    long running = rig.count("running");
    batchWorker(jar(), folder);
    jar().run("submit", rig.queue, file, "--wait").orFail();
    String out = jar().run("results", rig.queue, "--batch").orFail();

    assertThat(out.lines().filter(line -> line.endsWith("\"error\":null}")).count())
        .isEqualTo(50_000);
    System.out.printf(
        "50000 lines, %d MB: %d s; %d jobs were running at the kill; the server saw %d calls;"
            + " the ledger has %d, of which %d unknown%n",
        Files.size(Path.of(file)) / 1_000_000,
        Duration.ofNanos(System.nanoTime() - start).toSeconds(),
        running,
        server.count(),
        rig.db.number("select count(*) from waybill.calls"),
        rig.db.number("select count(*) from waybill.calls where outcome = 'unknown'"));
  }

  /** From the command's start to its end, on servers that are up and a ledger that is not made. */
  @Test
  void askFiveThousandRows() throws Exception {
    Window window = new Window(Window.Kind.SLIDING, 3000, 1);
    server.answer(
        request -> {
          Answer answer = limited(window, 1, StandIn.echo(request));
          Thread.sleep(answer.status() == 200 ? 800 : 0);
          return Told.HEADERS.state("requests", 3000, answer);
        });
    double seconds = ask(5000);
    System.out.printf(
        "ask, 5000 rows at 3000 a minute and 1 s a call: %.1f s, or %.1f%% over the 100 s that the limit allows; %d of %d calls refused%n",
        seconds, seconds - 100, refused.get(), server.count());
  }

  @Test
  void askLargeTable() throws Exception {
    System.out.printf(
        "ask, 200000 rows with no limit: %.0f s, %d calls%n", ask(200_000), server.count());
  }

  private double ask(int rows) throws IOException, InterruptedException {
    Path table = folder.resolve("reviews.csv");
    Path answers = folder.resolve("answers.csv");
    Path prompt = Files.writeString(folder.resolve("prompt.txt"), "Judge {{review}}");
    Files.write(
        table,
        IntStream.rangeClosed(0, rows)
            .mapToObj(n -> n == 0 ? "review" : "text ".repeat(40) + n)
            .toList());
    long start = System.nanoTime();
    Child ask =
        rig.closeLater(
            jar()
                .start(
                    "ask",
                    table.toString(),
                    "--prompt",
                    prompt.toString(),
                    "-o",
                    answers.toString()));
    while (ask.alive()) {
      Thread.sleep(50);
    }
    double seconds = (System.nanoTime() - start) / 1e9;
    ask.awaitExit().orFail();
    System.out.printf(
        "ask made its first call after %.1f s%n", (server.seen().get(0).nanos() - start) / 1e9);
    assertThat(
            Files.readAllLines(answers).stream()
                .filter(line -> line.matches("(.*),re: Judge \\1"))
                .count())
        .isEqualTo(rows);
    return seconds;
  }

  private Answer limited(Window window, long amount, Answer good) throws InterruptedException {
    double wait = window.take(amount, System.nanoTime() / 1e9);
    if (wait > 0) {
      refused.incrementAndGet();
      return StandIn.error(429, "rate_limit_exceeded", "Slow down")
          .with("Retry-After", "" + (long) Math.ceil(wait));
    }
    used.addAndGet(amount);
    Thread.sleep(200);
    return good;
  }

  private void measure(Told told, String setting, long limit, long allowedPerMinute)
      throws Exception {
    Jar jar =
        told == Told.SETTINGS
            ? jar().withJvmOption("-Dwaybill.model.default." + setting + "=" + limit)
            : jar();
    for (int i = 0; i < 3; i++) {
      batchWorker(jar, folder);
    }
    Random random = new Random(1);
    jar.run("submit", rig.queue, requests(5000, () -> 200 + random.nextInt(1600))).orFail();
    Thread.sleep(WARM_UP.toMillis());
    long before = used.get();
    long start = System.nanoTime();
    Thread.sleep(MEASURED.toMillis());
    double perMinute = (used.get() - before) * 60e9 / (double) (System.nanoTime() - start);
    System.out.printf(
        "three workers, %s=%d, from %s: %.1f%% of the allowed rate; %d of %d calls refused%n",
        setting,
        limit,
        told,
        100 * perMinute / (double) allowedPerMinute,
        refused.get(),
        server.count());
  }

  private String requests(int count, IntSupplier promptLength) throws IOException {
    Path file = folder.resolve("requests.jsonl");
    Random random = new Random(1);
    try (BufferedWriter out = Files.newBufferedWriter(file)) {
      for (int i = 0; i < count; i++) {
        StringBuilder prompt = new StringBuilder();
        random.ints(promptLength.getAsInt(), 'a', 'z' + 1).forEach(prompt::appendCodePoint);
        out.write(batchLine("r" + i, prompt.toString()) + "\n");
      }
    }
    return file.toString();
  }
}
