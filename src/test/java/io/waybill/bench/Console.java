package io.waybill.bench;

import io.waybill.http.HttpFront;
import io.waybill.http.Listener;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Right;
import io.waybill.runtime.Threads;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/**
 * The console on a ledger of a million jobs: how long its pages take, and what it costs a worker.
 */
final class Console {
  private static final int JOBS = Integer.getInteger("bench.history", 1_000_000);
  private static final int ROUND = JOBS / 20;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String url;
  private final String token;

  /** The requests that each page makes. */
  private final Map<String, List<String>> pages = new LinkedHashMap<>();

  private Console(String url, Operations operations, String name) {
    this.url = url;
    token =
        operations
            .access()
            .create("bench", List.of(name), List.of(Right.values()), "bench")
            .token();
    String queue = "/api/queues/" + name;
    String latest = queue + "/jobs?order=newest&limit=25";
    pages.put("http-status", List.of("/api/queues"));
    pages.put("http-list", List.of(queue + "/jobs?state=done&limit=1000&after=" + JOBS / 2));
    pages.put("http-metrics", List.of("/observe/metrics"));
    pages.put("console-queues", List.of("/api/overview", queue + "/causes"));
    pages.put("console-queue", List.of("/api/overview", latest, queue + "/causes"));
    pages.put("console-job", List.of(queue + "/jobs/old-" + JOBS / 2));
    pages.put("console-search", List.of("/api/jobs?id=old-"));
  }

  static List<Figure> measure(Site site) throws Exception {
    Drain drain = new Drain();
    try (WaybillWorker worker = new WaybillWorker(site, WaybillWorker.RAISED, drain::step);
        HttpFront front =
            new HttpFront(worker.application.context(), new Listener("127.0.0.1", 0, Set.of()))) {
      front.started();
      worker.addHistory(JOBS);
      addDeadJobs(site);
      Console console =
          new Console(front.url(), Operations.of(worker.application.node()), site.queue);
      List<Figure> figures = new ArrayList<>();
      for (String page : console.pages.keySet()) {
        figures.add(console.time(page, site.queue));
      }
      // Once each, for the JIT.
      drain.round(worker, ROUND);
      console.whileOpen(drain, worker);
      // In turns, so that the ledger's growth and the machine's moods fall on both alike.
      List<Double> closed = new ArrayList<>();
      List<Double> open = new ArrayList<>();
      for (int i = 0; i < Drain.ROUNDS; i++) {
        closed.add(drain.round(worker, ROUND));
        open.add(console.whileOpen(drain, worker));
      }
      figures.add(Figure.of("console-closed", "jobs/s", closed));
      figures.add(Figure.of("console-open", "jobs/s", open));
      return figures;
    }
  }

  /** More than the console reads to find their causes. */
  private static void addDeadJobs(Site site) {
    site.db.execute(
        """
        insert into waybill.job (queue, id, state, digest, size, attempts, error, finished_at)
        select ?, 'dead-' || n, 'dead', sha256(int4send(n)), 0, 1,
               'HTTP ' || 400 + n % 5 || ': the prompt of ' || n || ' tokens is too long', now()
        from generate_series(1, 20000) n
        """,
        site.queue);
  }

  /** With nothing kept from the time before: any act, such as this idle resume, sees to that. */
  private Figure time(String page, String queue) {
    List<Double> millis = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      send("POST", "/api/queues/" + queue + "/resume");
      long start = System.nanoTime();
      load(page);
      millis.add((System.nanoTime() - start) / 1e6);
    }
    return Figure.of(page, "ms", millis);
  }

  /** A round with the busiest page asked for as the browser does, every two seconds. */
  private double whileOpen(Drain drain, WaybillWorker worker) throws Exception {
    ScheduledExecutorService browser =
        Executors.newSingleThreadScheduledExecutor(Threads.named("browser"));
    try {
      ScheduledFuture<?> polling =
          browser.scheduleWithFixedDelay(() -> load("console-queue"), 0, 2, TimeUnit.SECONDS);
      double rate = drain.round(worker, ROUND);
      if (polling.isDone()) {
        polling.get();
      }
      return rate;
    } finally {
      browser.shutdown();
    }
  }

  private void load(String page) {
    pages.get(page).forEach(path -> send("GET", path));
  }

  private void send(String method, String path) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + path))
            .header("Authorization", "Bearer " + token)
            .method(method, HttpRequest.BodyPublishers.noBody())
            .build();
    HttpResponse<String> reply =
        client.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    if (reply.statusCode() != 200) {
      throw new IllegalStateException(path + " gave " + reply.body());
    }
  }
}
