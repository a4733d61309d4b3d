package io.waybill.chaos;

import io.waybill.chaos.Step.Trick;
import io.waybill.support.Fault;
import io.waybill.support.Patience;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The part of an episode's load that waits or takes turns: signals, children, groups, tenants,
 * functions, and the calls that a provider can refuse or batch.
 */
final class TiedLoad {
  /** An accepted job, or a descendant of one. {@code place} counts them in the order of submits. */
  record Tied(Job job, @Nullable String tenant, int place) {}

  record Group(String name, List<Job> members) {}

  /** It can be repeated, and is until it has committed. */
  private interface Write {
    /** Returns what to remember after the commit. */
    Runnable to(Connection transaction) throws SQLException;
  }

  private static final int LONGEST_CALL_MILLIS = 60;

  private final Rig rig;
  private final String prefix;
  private final Random random;
  private final List<Runnable> mix =
      List.of(
          () -> add("a", job(Queue.ORDERED, Kind.LATE_SIGNAL), job(Queue.ORDERED, Kind.ONE_CALL)),
          () -> add("a", job(Queue.CAPPED, Kind.CHILDREN), job(Queue.CAPPED, Kind.EARLY_SIGNAL)),
          () -> addGroup(null, Kind.ONE_CALL, Kind.SLEEP),
          () ->
              add(
                  "b",
                  failingOnce(Queue.ORDERED, Kind.NO_CHILDREN),
                  job(Queue.ORDERED, Kind.ONE_CALL)),
          () -> add(null, job(Queue.CAPPED, Kind.GRANDCHILDREN)),
          () -> addGroup(null),
          () -> add("a", job(Queue.ORDERED, Kind.CHILDREN)),
          () -> add(null, failingOnce(Queue.CAPPED, Kind.LATE_SIGNAL)),
          () -> addGroup("b", Kind.ONE_CALL, Kind.ONE_CALL, Kind.ONE_CALL),
          () ->
              add(
                  null,
                  job(Queue.AGENTS, Kind.AGENT),
                  failingOnce(Queue.PYTHON, Kind.BATCHING_AGENT)),
          () ->
              add(null, failingOnce(Queue.CATCHING, Kind.ASK), job(Queue.CATCHING, Kind.FALL_BACK)),
          () ->
              add(
                  null,
                  failingOnce(Queue.BATCHED, Kind.BATCH_AT_FIRST),
                  job(Queue.BATCHED, Kind.BATCH_AT_SECOND)),
          () ->
              add(
                  null,
                  job(Queue.PYTHON, Kind.AGENT),
                  failingOnce(Queue.AGENTS, Kind.BATCHING_AGENT)));
  private final Deque<Write> unsent = new ArrayDeque<>();
  private final List<Write> sent = new ArrayList<>();
  private final List<Job> unsignalled = new ArrayList<>();
  private final Map<String, Tied> accepted = new ConcurrentHashMap<>();
  private final List<Group> groups = new CopyOnWriteArrayList<>();
  private int made;
  private int shares;
  private boolean paused;
  private volatile boolean batching = true;

  TiedLoad(Rig rig, String prefix, long seed) {
    this.rig = rig;
    this.prefix = prefix + "tied";
    this.random = new Random(seed);
  }

  boolean owns(String id) {
    return id.startsWith(prefix);
  }

  Map<String, Tied> accepted() {
    return Map.copyOf(accepted);
  }

  List<Group> groups() {
    return List.copyOf(groups);
  }

  /** Sends the late signals and the next share of the mix, or what an outage has left unsent. */
  synchronized void trickle() {
    if (paused) {
      return;
    }
    if (unsent.isEmpty()) {
      addShares(1);
    }
    send();
  }

  /**
   * Adds the late signals and so many shares of the mix to what {@link #send(Connection)} sends.
   */
  synchronized void addShares(int count) {
    addSignals();
    for (int i = 0; i < count; i++) {
      mix.get(shares++ % mix.size()).run();
    }
  }

  /** Repeats every submit and signal in order, as an application does after a restore. */
  synchronized void sendAllAgain() throws SQLException {
    try (Connection connection = rig.database.connect()) {
      connection.setAutoCommit(false);
      for (Write write : sent) {
        write.to(connection);
        connection.commit();
      }
    }
  }

  /** All of the mix at once, so that a fault is sure to meet each kind. */
  synchronized void round() {
    mix.forEach(Runnable::run);
    send();
  }

  /** Submits a quick job for each tenant of each queue, and gives their ids. */
  synchronized List<String> oneForEachTenant() {
    addSignals();
    var jobs = new ArrayList<Job>();
    for (String tenant : List.of("a", "b")) {
      Job[] own =
          Queue.TENANTED.stream().map(queue -> job(queue, Kind.ONE_CALL)).toArray(Job[]::new);
      add(tenant, own);
      jobs.addAll(List.of(own));
    }
    Patience.until("the tenants' submits", this::send);
    return Load.ids(jobs);
  }

  /** Submits so many jobs of a kind, with their signals, and gives their ids. */
  synchronized List<String> submit(Queue queue, Kind kind, int count) {
    return submit(Stream.generate(() -> job(queue, kind)).limit(count).toList());
  }

  synchronized String submitFailingOnce(Queue queue, Kind kind) {
    return submit(List.of(failingOnce(queue, kind))).get(0);
  }

  private List<String> submit(List<Job> jobs) {
    add(null, jobs.toArray(Job[]::new));
    addSignals();
    Patience.until("a submit to " + jobs.get(0).queue(), this::send);
    return Load.ids(jobs);
  }

  synchronized Fault withoutBatches() {
    batching = false;
    Patience.until("the last batched jobs", this::send);
    return new Fault(() -> batching = true);
  }

  /** Leaves no job without its signal, and sends nothing more until the fault is closed. */
  synchronized Fault pause() {
    paused = true;
    addSignals();
    Patience.until("the last signals", this::send);
    return new Fault(this::resume);
  }

  private synchronized void resume() {
    paused = false;
  }

  private Job job(Queue queue, Kind kind) {
    return job(prefix + ++made, queue, kind);
  }

  private Job job(String id, Queue queue, Kind kind) {
    return new Job(queue, id, kind, random.nextInt(LONGEST_CALL_MILLIS), Trick.NONE, 0, "0");
  }

  /** After its wait, so that the retry shows where the job goes on. */
  private Job failingOnce(Queue queue, Kind kind) {
    return job(queue, kind).playing(Trick.FAIL, 1);
  }

  private void add(@Nullable String tenant, Job... offered) {
    List<Job> jobs = Stream.of(offered).filter(job -> batching || !job.kind().isBatched()).toList();
    jobs.stream().filter(job -> job.kind().isSignalledLate()).forEach(unsignalled::add);
    unsent.add(
        transaction -> {
          for (Job job : jobs) {
            submit(transaction, job.queue(), job.id(), job.json(), null, tenant);
            if (job.kind().isSignalledEarly()) {
              signal(transaction, job);
            }
          }
          return () -> jobs.forEach(job -> accept(job, tenant));
        });
  }

  /** The third member dies, which its group has to count. */
  private void addGroup(@Nullable String tenant, Kind... kinds) {
    var group = new Group(prefix + ++made, new ArrayList<>());
    for (Kind kind : kinds) {
      Job job = job(group.name + "/" + group.members.size(), Queue.CAPPED, kind);
      group.members.add(
          group.members.size() == 2 ? job.playing(Trick.REFUSE, Integer.MAX_VALUE) : job);
    }
    unsent.add(
        transaction -> {
          submit(transaction, Queue.CAPPED, null, null, group.name, tenant);
          for (Job job : group.members) {
            String bareId = job.id().substring(group.name.length() + 1);
            submit(transaction, Queue.CAPPED, bareId, job.json(), group.name, tenant);
          }
          return () -> {
            group.members.forEach(job -> accept(job, tenant));
            groups.add(group);
          };
        });
  }

  private void addSignals() {
    for (Job job : unsignalled) {
      unsent.add(
          transaction -> {
            signal(transaction, job);
            return () -> {};
          });
    }
    unsignalled.clear();
  }

  private void accept(Job job, @Nullable String tenant) {
    accepted.put(job.id(), new Tied(job, tenant, accepted.size()));
    job.children().forEach(child -> accept(child, tenant));
  }

  /** In order. False if the database is away. */
  private boolean send() {
    try (Connection connection = rig.database.connect()) {
      send(connection);
      return true;
    } catch (SQLException databaseAway) {
      return false;
    }
  }

  synchronized void send(Connection connection) throws SQLException {
    connection.setAutoCommit(false);
    while (!unsent.isEmpty()) {
      Runnable remember = unsent.element().to(connection);
      connection.commit();
      remember.run();
      sent.add(unsent.remove());
    }
  }

  private void submit(
      Connection transaction,
      Queue queue,
      @Nullable String id,
      @Nullable String json,
      @Nullable String group,
      @Nullable String tenant)
      throws SQLException {
    call(
        transaction,
        "SELECT waybill.submit(?, ?, ?::jsonb, ?, ?, ?)",
        queue.toString(),
        id,
        json,
        group,
        group == null ? null : Queue.NOTICES.toString(),
        tenant == null ? null : prefix + tenant);
  }

  /** A job that is done takes no signal, not even one again whose commit went unanswered. */
  private static void signal(Connection transaction, Job job) throws SQLException {
    call(
        transaction,
        "SELECT waybill.signal(queue, id, 'go', ?::jsonb) FROM waybill.job j WHERE queue = ? AND id = ?"
            + " AND EXISTS (SELECT FROM waybill.live WHERE seq = j.seq)",
        Integer.toString(job.signal()),
        job.queue().toString(),
        job.id());
  }

  private static void call(Connection transaction, String sql, @Nullable String... arguments)
      throws SQLException {
    try (PreparedStatement call = transaction.prepareStatement(sql)) {
      for (int i = 0; i < arguments.length; i++) {
        call.setString(i + 1, arguments[i]);
      }
      call.execute();
    }
  }
}
