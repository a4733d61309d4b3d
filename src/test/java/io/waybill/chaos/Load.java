package io.waybill.chaos;

import io.waybill.chaos.Step.Trick;
import io.waybill.support.Child;
import io.waybill.support.Jar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Makes and submits one episode's jobs, and remembers which of them Waybill accepted. */
final class Load {
  /** A job of the ordinary load: of which kind, and how often its last step fails. */
  private record Share(Kind kind, int failures) {}

  /** The ordinary load goes round these. The first is the quickest, since scripts wait for it. */
  private static final List<Share> MIX =
      List.of(
          new Share(Kind.ONE_CALL, 0),
          new Share(Kind.SEVERAL_CALLS, 0),
          new Share(Kind.ONE_CALL, 0),
          new Share(Kind.SEVERAL_CALLS, 1),
          new Share(Kind.ONE_CALL, 0),
          new Share(Kind.ONE_CALL, 0));

  final TiedLoad tied;

  private final Rig rig;
  private final String prefix;
  private final Random random;
  private final AtomicInteger made = new AtomicInteger();
  private final Map<String, Job> accepted = new ConcurrentHashMap<>();
  private final Thread steady = new Thread(this::trickle, "load");
  private volatile boolean stopping;

  Load(Rig rig, String prefix, long seed) {
    this.rig = rig;
    this.prefix = prefix;
    this.random = new Random(seed);
    this.tied = new TiedLoad(rig, prefix, random.nextLong());
  }

  static List<String> ids(Collection<Job> jobs) {
    return jobs.stream().map(Job::id).toList();
  }

  Job job(Queue queue, long millis) {
    return job(queue, Kind.ONE_CALL, millis);
  }

  Job job(Queue queue, Kind kind, long millis) {
    return new Job(queue, prefix + made.incrementAndGet(), kind, millis, Trick.NONE, 0, "0");
  }

  List<Job> jobs(Queue queue, int count) {
    return Stream.generate(() -> job(queue, 0)).limit(count).toList();
  }

  Collection<Job> accepted() {
    return Stream.concat(
            accepted.values().stream(), tied.accepted().values().stream().map(TiedLoad.Tied::job))
        .toList();
  }

  /** The accepted jobs whose last step fails once with no fault. */
  List<String> failingOnce() {
    return ids(
        accepted().stream()
            .filter(job -> job.plannedFailures() > 0 || job.trick() == Trick.REFUSE)
            .toList());
  }

  void accept(Collection<Job> jobs) {
    jobs.forEach(job -> accepted.put(job.id(), job.emptied()));
  }

  /** Submits through SQL, in one transaction. */
  List<String> submit(List<Job> jobs) throws SQLException {
    store(jobs);
    accept(jobs);
    return ids(jobs);
  }

  /** Like {@link #submit(List)}, for jobs that the audit is not to judge. */
  void store(List<Job> jobs) throws SQLException {
    try (Connection connection = rig.database.connect()) {
      submit(connection, jobs.toArray(Job[]::new));
    }
  }

  static void submit(Connection connection, Job... jobs) throws SQLException {
    try (PreparedStatement call =
        connection.prepareStatement(
            "SELECT count(waybill.submit(q, id, payload::jsonb)) FROM unnest(?, ?, ?) job (q, id, payload)")) {
      call.setObject(1, Stream.of(jobs).map(job -> job.queue().toString()).toArray(String[]::new));
      call.setObject(2, Stream.of(jobs).map(Job::id).toArray(String[]::new));
      call.setObject(3, Stream.of(jobs).map(Job::json).toArray(String[]::new));
      call.execute();
    }
  }

  /** So many jobs at once on each loaded queue: one round of the mix, and then cheap ones. */
  List<String> burst(int each) throws SQLException {
    var jobs = new ArrayList<Job>();
    for (Queue queue : Queue.LOADED) {
      MIX.stream().limit(each).forEach(share -> jobs.add(job(queue, share, 0)));
      jobs.addAll(jobs(queue, Math.max(0, each - MIX.size())));
    }
    return submit(jobs);
  }

  /** Starts {@code waybill submit} on a file of these jobs, which share a queue. */
  Child submitter(Jar jar, List<Job> jobs, String... options) throws IOException {
    Path file = rig.folder.resolve(jobs.get(0).id() + ".jsonl");
    Files.write(file, jobs.stream().map(Job::json).toList());
    Stream<String> command = Stream.of("submit", jobs.get(0).queue().toString(), file.toString());
    return jar.start(Stream.concat(command, Stream.of(options)).toArray(String[]::new));
  }

  void start() {
    steady.setDaemon(true);
    steady.start();
  }

  void stop() throws InterruptedException {
    stopping = true;
    steady.join();
  }

  /** A few jobs a second, whatever is broken. A submit that fails is repeated with the same id. */
  private void trickle() {
    Job job = next();
    while (!stopping) {
      try (Connection connection = rig.database.connect()) {
        while (!stopping) {
          submit(connection, job);
          accept(List.of(job));
          job = next();
          if (random.nextInt(rig.pace.pick(4, 8)) == 0) {
            tied.trickle();
          }
          pause();
        }
      } catch (SQLException databaseAway) {
        pause();
      }
    }
  }

  private Job next() {
    Queue queue = Queue.LOADED.get(random.nextInt(Queue.LOADED.size()));
    return job(queue, MIX.get(random.nextInt(MIX.size())), random.nextInt(600));
  }

  private Job job(Queue queue, Share share, long millis) {
    return job(queue, share.kind, millis).playing(Trick.FAIL, share.failures);
  }

  private void pause() {
    try {
      Thread.sleep(rig.pace.pick(100, 200));
    } catch (InterruptedException e) {
      stopping = true;
    }
  }
}
