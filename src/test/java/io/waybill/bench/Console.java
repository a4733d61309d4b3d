package io.waybill.bench;

import io.waybill.runtime.Threads;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;

/** The console on a large ledger: how long its pages take, and what it costs a worker. */
final class Console {
  private static final int SAMPLES = 15;

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final WaybillWorker.Front front;
  private final String queue;

  Console(WaybillWorker.Front front, String queueName) {
    this.front = front;
    queue = "/api/queues/" + queueName;
  }

  static List<Figure> measure(Site site, int history) throws Exception {
    Rounds rounds = new Rounds();
    try (var worker = WaybillWorker.of(site, WaybillWorker.raised(), Way.FILE, rounds::step)) {
      History.add(site, history);
      addDeadJobs(site);
      Console console = new Console(worker.front(), site.queue);
      Map<String, List<String>> pages = console.pages(history);
      List<Figure> figures = new ArrayList<>();
      pages.forEach(
          (name, paths) -> figures.add(console.time(name, () -> paths.forEach(console::get))));
      figures.add(Commands.time(site, "show-command", "show", site.queue, History.id(history)));
      figures.add(Commands.time(site, "list-command", "list", site.queue, "--state", "done"));
      rounds.warmUp(worker);
      // In turns, so that the ledger's growth and the machine's moods fall on both alike.
      int jobs = rounds.usualSize();
      List<Double> closed = new ArrayList<>();
      List<Double> open = new ArrayList<>();
      for (int i = 0; i < Rounds.COUNT; i++) {
        closed.add(rounds.endToEnd(worker, jobs).rate());
        try (AutoCloseable page = console.open(pages.get("console-queue"))) {
          open.add(rounds.endToEnd(worker, jobs).rate());
        }
      }
      figures.add(Figure.of("console-closed", "jobs/s", closed));
      figures.add(Figure.of("console-open", "jobs/s", open));
      return figures;
    }
  }

  /** With nothing kept from the time before: any act, such as this idle resume, sees to that. */
  Figure time(String name, Runnable read) {
    List<Double> millis = new ArrayList<>();
    for (int i = 0; i < 2 * SAMPLES; i++) {
      send("POST", queue + "/resume");
      long start = System.nanoTime();
      read.run();
      millis.add((System.nanoTime() - start) / 1e6);
    }
    return Figure.of(name, "ms", millis.subList(SAMPLES, millis.size()));
  }

  void get(String path) {
    send("GET", path);
  }

  /** The requests that each page makes. */
  private Map<String, List<String>> pages(int history) {
    String latest = queue + "/jobs?order=newest&limit=25";
    Map<String, List<String>> pages = new LinkedHashMap<>();
    pages.put("http-status", List.of("/api/queues"));
    pages.put("http-list", List.of(queue + "/jobs?state=done&limit=1000&after=" + history / 2));
    pages.put("console-queues", List.of("/api/overview", queue + "/causes"));
    pages.put("console-queue", List.of("/api/overview", latest, queue + "/causes"));
    pages.put("console-job", List.of(queue + "/jobs/" + History.id(history)));
    pages.put("console-search", List.of("/api/jobs?id=old-"));
    return pages;
  }

  /** More than the console reads to find their causes. */
  private static void addDeadJobs(Site site) {
    site.db.execute(
        """
        with dead as (
          insert into waybill.job (seq, queue, id, size, digest, payload)
          select nextval('waybill.job_seq'), ?, 'dead-' || n, 2, sha256('{}'), '{}'
          from generate_series(1, 20000) n
          returning seq, queue
        )
        insert into waybill.finished (seq, queue, state, due_at, finished_at, dispatches, attempts,
                                      failures, interruptions, error)
        select seq, queue, 'dead', now(), now(), 1, 1, 1, 0,
               'HTTP ' || 400 + seq % 5 || ': the prompt of ' || seq || ' tokens is too long'
        from dead
        """,
        site.queue);
  }

  /** Asks for the page as the browser does, every two seconds. */
  private AutoCloseable open(List<String> page) {
    ScheduledExecutorService browser =
        Executors.newSingleThreadScheduledExecutor(Threads.named("browser"));
    ScheduledFuture<?> polling =
        browser.scheduleWithFixedDelay(() -> page.forEach(this::get), 0, 2, TimeUnit.SECONDS);
    return () -> {
      if (polling.isDone()) {
        polling.get();
      }
      browser.shutdown();
    };
  }

  private void send(String method, String path) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(front.url() + path))
            .header("Authorization", "Bearer " + front.token())
            .method(method, HttpRequest.BodyPublishers.noBody())
            .build();
    HttpResponse<String> reply =
        client.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join();
    if (reply.statusCode() != 200) {
      throw new IllegalStateException(path + " gave " + reply.body());
    }
  }
}
