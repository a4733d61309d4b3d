package io.waybill.bench;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import io.waybill.broker.connection.Topology;
import io.waybill.runtime.Blocking;
import io.waybill.support.Patience;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;

/** What a worker of many queues holds: idle, in a burst of quick jobs into each, and after it. */
final class Queues {
  private static final int JOBS_EACH = 50;
  private static final Duration TO_SETTLE = Duration.ofSeconds(5);
  private static final String ROUTE =
      """
      - from:
          uri: waybill:%s
          steps:
            - setBody: {constant: ok}
      """;

  private Queues() {}

  static List<Figure> measure(Site site, int count) throws Exception {
    List<String> queues = IntStream.range(0, count).mapToObj(n -> site.queue + "-" + n).toList();
    String routes = String.join("", queues.stream().map(ROUTE::formatted).toList());
    Turn.await(site);
    long start = System.nanoTime();
    try (WorkerProcess worker = new WorkerProcess(site, Map.of(), routes, count)) {
      List<Figure> figures = new ArrayList<>();
      figures.add(Figure.of("queues-start", "s", (System.nanoTime() - start) / 1e9));
      figures.add(Figure.of("queues-start-cpu", "s", worker.cpuSeconds()));
      Rounds.sleep(TO_SETTLE);
      figures.add(Figure.of("queues-idle-cpu", "% of a core", worker.idleCpu()));
      figures.addAll(held("idle", worker.threads(), worker.residentMegabytes()));
      figures.addAll(burst(site, worker, queues));
      Rounds.sleep(TO_SETTLE);
      figures.addAll(held("after", worker.threads(), worker.residentMegabytes()));
      return figures;
    } finally {
      try (Channel channel = site.amqp.createChannel()) {
        for (String queue : queues) {
          channel.queueDelete(queue);
          channel.queueDelete(queue + ".dead");
        }
      }
    }
  }

  private static List<Figure> burst(Site site, WorkerProcess worker, List<String> queues) {
    long jobs = (long) queues.size() * JOBS_EACH;
    double cpuBefore = worker.cpuSeconds();
    long start = System.nanoTime();
    CompletableFuture<Void> sent =
        CompletableFuture.runAsync(() -> send(site, queues), Blocking.THREAD);
    int threads = 0;
    double megabytes = 0;
    while (site.db.number("select count(*) from waybill.finished") < jobs
        && System.nanoTime() - start < Patience.LIMIT.toNanos()) {
      for (int i = 0; i < 10; i++) {
        threads = Math.max(threads, worker.threads());
        megabytes = Math.max(megabytes, worker.residentMegabytes());
        Rounds.sleep(Duration.ofMillis(10));
      }
    }
    sent.join();
    List<Figure> figures = new ArrayList<>(held("peak", threads, megabytes));
    figures.add(Figure.of("queues-burst", "s", (System.nanoTime() - start) / 1e9));
    figures.add(Figure.of("queues-burst-cpu", "s", worker.cpuSeconds() - cpuBefore));
    Rounds.require(site.db.number("select count(*) from waybill.jobs where state = 'done'"), jobs);
    return figures;
  }

  /** Straight to the broker and round the queues, so that all of them are busy at once. */
  private static void send(Site site, List<String> queues) {
    try (Channel channel = site.amqp.createChannel()) {
      channel.confirmSelect();
      for (int n = 0; n < JOBS_EACH; n++) {
        var properties =
            new AMQP.BasicProperties.Builder().deliveryMode(2).messageId(Site.id(n)).build();
        for (String queue : queues) {
          channel.basicPublish(Topology.EXCHANGE, queue, properties, Site.PAYLOAD);
        }
      }
      channel.waitForConfirmsOrDie();
    } catch (IOException | InterruptedException | TimeoutException e) {
      throw new IllegalStateException(e);
    }
  }

  private static List<Figure> held(String when, int threads, double megabytes) {
    return List.of(
        Figure.of("queues-" + when + "-threads", "threads", threads),
        Figure.of("queues-" + when + "-memory", "MB", megabytes));
  }
}
