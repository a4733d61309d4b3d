package io.waybill.chaos;

import io.waybill.support.Fault;
import io.waybill.support.Patience;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** A few thousand jobs of the heavy load, with tenants of their own, which are judged together. */
final class Wave {
  static final String PREFIX = "wave";
  static final String NAME = "the heavy load";

  // What each part holds.
  private static final int PLAIN = 470;

  private static final int WRITING = 8;
  private static final int CHECKPOINTED = 4;
  private static final int TIED_SHARES = 4;

  private static final String STORE =
      """
      SELECT (SELECT count(*) FROM waybill.store(
                ?, 'pending', ids, fresh, payloads, digests, '{}', 'chaos', due, ttls)),
             waybill.wake_relays()
      FROM (SELECT array_agg(id) AS ids, array_agg(false) AS fresh, array_agg(bytes) AS payloads,
                   array_agg(sha256(bytes)) AS digests, array_agg(now()) AS due, array_agg(-1::bigint) AS ttls
            FROM unnest(?, ?) job (id, json), convert_to(json, 'UTF8') bytes) jobs
      WHERE ids IS NOT NULL
      """;

  final String prefix;
  private final Load load;
  private final Observer observer;
  private final Fault loggedApart;
  private List<Job> plain = List.of();
  private List<Job> unsent = List.of();
  private int parts;
  private Instant deadline = Instant.MAX;

  Wave(Rig rig, int number, long seed) {
    prefix = PREFIX + number + "-";
    load = new Load(rig, prefix, seed);
    observer = new Observer(rig, prefix, new CallLog());
    loggedApart = rig.service.logApart(prefix, observer.log);
  }

  /** Makes about 500 more jobs. */
  void addPart() {
    plain = load.jobs(Queue.PLAIN, PLAIN);
    var jobs = new ArrayList<>(load.jobs(Queue.WRITING, WRITING));
    for (int i = 0; i < CHECKPOINTED; i++) {
      Queue queue = i == 0 ? Queue.WRITING : Queue.PLAIN;
      jobs.add(load.job(queue, Kind.SEVERAL_CALLS, 0).playing(Step.Trick.FAIL, (parts + i) % 2));
    }
    unsent = jobs;
    load.tied.addShares(TIED_SHARES);
    parts++;
  }

  void addLastSignals() {
    load.tied.addShares(0);
  }

  /** Sends what has been added. After a failure it can be called again. */
  void send(Connection connection) throws SQLException {
    connection.setAutoCommit(true);
    storePlain(connection);
    load.accept(plain);
    plain = List.of();
    Load.submit(connection, unsent.toArray(Job[]::new));
    load.accept(unsent);
    unsent = List.of();
    load.tied.send(connection);
  }

  /**
   * In one statement, as a file's jobs are stored. Calling {@code waybill.submit} for each would
   * take a seventh of a machine with two cores.
   */
  private void storePlain(Connection connection) throws SQLException {
    try (PreparedStatement store = connection.prepareStatement(STORE)) {
      store.setString(1, Queue.PLAIN.toString());
      store.setObject(2, plain.stream().map(Job::id).toArray(String[]::new));
      store.setObject(3, plain.stream().map(Job::json).toArray(String[]::new));
      store.execute();
    }
  }

  /** Nothing more is sent, and the time for its jobs to finish begins. */
  void close() {
    deadline = Instant.now().plus(Patience.LIMIT);
  }

  Collection<Job> accepted() {
    return load.accepted();
  }

  /** A parent outlasts its children, so only the submitted jobs need a look. */
  boolean isOver(Rig rig) {
    return Instant.now().isAfter(deadline)
        || (observer.heardEveryGroupEnd(load)
            && rig.query(
                    "SELECT FROM waybill.job JOIN waybill.live USING (seq) WHERE id >= ? AND id < ? || '~' LIMIT 1",
                    row -> true,
                    prefix,
                    prefix)
                .isEmpty());
  }

  /** Only a job whose worker was lost may run again. */
  Outcome outcome() {
    List<History> jobs = observer.histories(load);
    Set<String> interrupted =
        jobs.stream().anyMatch(History::ranAgain) ? observer.where("interruptions > 0") : Set.of();
    Audit audit = Audit.of(jobs, observer.groupEnds(load, jobs), deadline);
    List<String> breaches = Outcome.breaches(load, jobs, audit, Set.of(), interrupted::contains);
    return new Outcome(NAME, audit, Duration.ZERO, breaches);
  }

  int callsHeard() {
    return observer.log.size();
  }

  String digest() {
    return observer.digest();
  }

  /** How many of its jobs are of each sort. A job can be of two. */
  Map<String, Long> mix() {
    Map<String, Long> mix = new TreeMap<>();
    for (Job job : load.accepted()) {
      mix.merge(sortOf(job), 1L, Long::sum);
      if (job.queue() == Queue.WRITING || job.queue() == Queue.ORDERED) {
        mix.merge(job.queue() == Queue.WRITING ? "with onCommit" : "ordered", 1L, Long::sum);
      }
    }
    mix.put("groups", (long) load.tied.groups().size());
    return mix;
  }

  private String sortOf(Job job) {
    return switch (job.kind()) {
      case ONE_CALL -> load.tied.owns(job.id()) ? "plain in a tenant, group or parent" : "plain";
      case SEVERAL_CALLS -> "with checkpoints";
      case EARLY_SIGNAL, LATE_SIGNAL -> "with a signal";
      case SLEEP -> "sleepers";
      case NO_CHILDREN, CHILDREN, GRANDCHILDREN -> "parents";
      case ASK, FALL_BACK -> "catching everything";
      case BATCH_AT_FIRST, BATCH_AT_SECOND -> "with a batched call";
      case AGENT, BATCHING_AGENT ->
          job.queue() == Queue.PYTHON ? "Python functions" : "Java functions";
    };
  }

  void forget() {
    loggedApart.close();
    observer.forgetAcks();
  }
}
