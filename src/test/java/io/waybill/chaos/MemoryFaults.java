package io.waybill.chaos;

import io.waybill.support.Child;
import io.waybill.support.Patience;
import io.waybill.support.Servers;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** More bytes than a 256 MB heap holds. One worker gets them all, and the steady load too. */
final class MemoryFaults {
  private static final int CLIENTS = 3;

  private interface Script {
    void play(Child worker) throws Exception;
  }

  private MemoryFaults() {}

  static void largeUploads(Episode episode) throws Exception {
    onOneWorker(
        episode,
        worker -> {
          Uploader uploader = Uploader.to(episode, worker);
          for (int round = 0; round < episode.pace.pick(6, 1); round++) {
            var uploads = new ArrayList<CompletableFuture<?>>();
            for (int i = 0; i < CLIENTS; i++) {
              Job job = episode.load.job(Queue.LARGE, 3000).padded(10);
              uploads.add(
                  CompletableFuture.runAsync(() -> uploader.put(job), r -> new Thread(r).start()));
            }
            uploads.forEach(CompletableFuture::join);
          }
        });
  }

  static void densePayloads(Episode episode) throws Exception {
    onOneWorker(
        episode,
        worker -> {
          List<Job> jobs = episode.load.jobs(Queue.LARGE, 2);
          Uploader uploader = Uploader.to(episode, worker);
          jobs.forEach(job -> uploader.put(job.dense(12)));
          episode.awaitFinished(Load.ids(jobs));
          jobs.forEach(job -> episode.expectDead(job, "-Xmx"));
        });
  }

  static void largeBacklog(Episode episode) throws Exception {
    onOneWorker(
        episode,
        worker -> {
          episode.rig.command("pause", Queue.LARGE);
          for (int i = 0; i < episode.pace.pick(32, 22); i++) {
            Job job = episode.load.job(Queue.LARGE, 300).padded(12);
            episode.load.submit(List.of(job));
          }
          episode.awaitConfirmed(Load.ids(episode.load.accepted()));
          episode.rig.command("resume", Queue.LARGE);
        });
  }

  static void largeReplies(Episode episode) throws Exception {
    onOneWorker(episode, worker -> episode.load.submit(episode.load.jobs(Queue.MODEL, 16)));
  }

  private static void onOneWorker(Episode episode, Script script) throws Exception {
    Fleet fleet = episode.rig.fleet;
    fleet.stopAll();
    Child worker = fleet.startSpecial();
    episode.awaitFinished(Load.ids(episode.load.accepted()));
    Instant start = Instant.now();
    script.play(worker);
    episode.healed();
    episode.awaitFinished(Load.ids(episode.load.accepted()));
    episode.expectUnhindered(start, 5);
    episode.expect(!worker.err().contains(Logs.OUTAGE_BEGAN), "the worker logged an outage");
    fleet.stop(worker).orFail();
    WorkerFaults.refill(episode);
  }

  private record Uploader(Episode episode, HttpClient client, String url, String token) {
    static Uploader to(Episode episode, Child worker) {
      worker.awaitOutput("the console at ");
      String url = worker.err().replaceFirst("(?s).*the console at (\\S+).*", "$1");
      String name = Servers.uniqueName("uploader");
      Child.Exit token =
          episode.rig.jar.run("token", "create", name, "--queue", "*", "--rights", "submit");
      var client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
      return new Uploader(episode, client, url, token.orFail().strip());
    }

    /** Tries again after a 5xx. Any other answer must mean that the exact bytes are stored. */
    void put(Job job) {
      byte[] body = job.json().getBytes(StandardCharsets.UTF_8);
      URI uri = URI.create(url).resolve("/api/queues/" + job.queue() + "/jobs/" + job.id());
      HttpRequest request =
          HttpRequest.newBuilder(uri)
              .header("Authorization", "Bearer " + token)
              .timeout(Patience.LIMIT)
              .PUT(BodyPublishers.ofByteArray(body))
              .build();
      Patience.until(
          "room for an upload",
          () -> client.send(request, BodyHandlers.discarding()).statusCode() < 500);
      episode.load.accept(List.of(job));
      if (episode.observer.where("id = ? AND payload_bytes = ?", job.id(), body).isEmpty()) {
        throw new AssertionError(job.id() + " is not stored as it was sent");
      }
    }
  }
}
