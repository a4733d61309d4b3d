package io.waybill.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.app.RelayHost;
import io.waybill.bench.CamelPeer.Statements;
import io.waybill.job.Format;
import io.waybill.job.JobState;
import io.waybill.ops.Operations;
import io.waybill.ops.submit.JobFiles;
import io.waybill.ops.submit.JobMaker;
import io.waybill.ops.submit.Submitted;
import java.io.InputStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Bulk submit: jobs stored and confirmed per second, with no worker running. */
final class Submits {
  private static final int THREADS = 8;

  private interface Round {
    /** Submits jobs with the ids {@code from} and up, and gives the seconds that it took. */
    double seconds(long from, int jobs) throws Exception;
  }

  private Submits() {}

  /** What {@code waybill submit} does once its JVM is up, reading the file included. */
  static List<Figure> waybill(Site site) throws Exception {
    new WaybillWorker(site, "", () -> {}).close();
    Path file = Files.createTempFile("waybill-bench", ".jsonl");
    try (var submitter = new RelayHost(WaybillWorker.settings(site, site.db.url()))) {
      Operations operations = Operations.of(submitter.node());
      return measure(
          site,
          "waybill-submit",
          50_000,
          (from, jobs) -> {
            write(file, from, jobs);
            JobMaker maker = new JobMaker(Format.JSON, null, null, null);
            long start = System.nanoTime();
            try (JobFiles input =
                new JobFiles(
                    List.of(file.toString()), InputStream.nullInputStream(), false, maker)) {
              Submitted submitted = operations.submit(site.queue, input, "bench", (step, n) -> {});
              Drain.require(submitted.dispatched().tally().count(JobState.QUEUED), jobs);
            }
            return (System.nanoTime() - start) / 1e9;
          });
    } finally {
      Files.delete(file);
    }
  }

  static List<Figure> camelOutbox(Site site) throws Exception {
    byte[] payload = Site.payload(1024);
    ExecutorService threads = Executors.newFixedThreadPool(THREADS);
    try (CamelPeer peer = new CamelPeer(site, Statements.ONE_INSERT, THREADS, () -> {})) {
      return measure(
          site,
          "camel-outbox",
          10_000,
          (from, jobs) -> {
            List<Callable<Object>> sends =
                IntStream.range(0, jobs)
                    .mapToObj(
                        i ->
                            Executors.callable(
                                () -> peer.submit("direct:outbox", Site.id(from + i), payload)))
                    .toList();
            long start = System.nanoTime();
            for (Future<Object> sent : threads.invokeAll(sends)) {
              sent.get();
            }
            double seconds = (System.nanoTime() - start) / 1e9;
            Drain.require(site.db.number("select count(*) from outbox"), from + jobs);
            return seconds;
          });
    } finally {
      threads.shutdown();
    }
  }

  private static List<Figure> measure(Site site, String name, int jobs, Round round)
      throws Exception {
    List<Double> rates = new ArrayList<>();
    double warm = 0;
    for (long from = 0; rates.size() < Drain.ROUNDS; from += jobs) {
      boolean counts = warm >= Drain.WARM_UP.toSeconds();
      if (counts) {
        Turn.await(site);
      }
      double seconds = round.seconds(from, jobs);
      System.err.printf("  %,.0f jobs/s%n", jobs / seconds);
      try (var channel = site.amqp.createChannel()) {
        Drain.require(channel.queuePurge(site.queue).getMessageCount(), jobs);
      }
      if (counts) {
        rates.add(jobs / seconds);
      }
      warm += seconds;
    }
    return List.of(Figure.of(name, "jobs/s", rates));
  }

  private static void write(Path file, long from, int jobs) throws Exception {
    String rest = new String(Site.payload(1002), UTF_8).substring(1);
    try (Writer out = Files.newBufferedWriter(file)) {
      for (int i = 0; i < jobs; i++) {
        out.write("{\"id\":\"" + Site.id(from + i) + "\"," + rest + "\n");
      }
    }
  }
}
