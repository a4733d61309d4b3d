package io.waybill.function.remote;

import io.waybill.function.ProxyFunction;
import io.waybill.function.ProxyJob;
import io.waybill.job.Claim;
import io.waybill.job.retry.Interrupted;
import io.waybill.job.retry.SentBack;
import io.waybill.ledger.checkpoints.CheckpointLedger;
import io.waybill.runtime.Halt;
import io.waybill.runtime.Loop;
import io.waybill.runtime.Outage;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.SharedThreads;
import io.waybill.runtime.Threads;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Texts;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The processes that run functions for one worker, and which of them gets the next job. */
public final class RemoteFunctions implements ProxyFunction, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteFunctions.class);
  private static final int MAX_CONNECTIONS = 1000;
  private static final Duration LOOK = Duration.ofSeconds(1);
  private static final SharedThreads THREADS = new SharedThreads();

  private final RemoteQueues queues;
  private final CheckpointLedger checkpoints;
  private final Duration lapse;
  private final Executor callThreads = THREADS.named("remote-call");

  /** Opens and closes queues, one at a time. */
  private final Executor changes = Threads.upTo(1, "remote-queues");

  private final Set<Connection> connections = ConcurrentHashMap.newKeySet();

  /** Oldest first. */
  private final Map<String, Peer> peers = new LinkedHashMap<>();

  private final List<Loop> loops;

  /** A process may come back to another worker, where its old runs' numbers must name nothing. */
  private long lastRun = new SecureRandom().nextLong(1L << 52);

  private volatile boolean stopping;

  /** {@code lapse} is how long a silent process keeps its jobs. */
  public RemoteFunctions(RemoteQueues queues, CheckpointLedger checkpoints, Duration lapse) {
    this.queues = queues;
    this.checkpoints = checkpoints;
    this.lapse = lapse;
    loops =
        List.of(
            new Loop("remote-watch", new Outage("functions' connections"), this::watch),
            new Loop("remote-tokens", new Outage("functions' tokens"), this::checkTokens));
    loops.forEach(Loop::start);
  }

  /** Whether one more process may connect. */
  public boolean hasRoom() {
    return connections.size() < MAX_CONNECTIONS;
  }

  public Connection connect(Wire wire, Grant grant) {
    Connection connection = new Connection(this, wire, grant);
    connections.add(connection);
    return connection;
  }

  @Override
  public byte[] runElsewhere(ProxyJob job, byte[] input) throws Exception {
    RemoteRun run = place(job);
    try {
      return run.run(input);
    } finally {
      release(run);
    }
  }

  /** Only the processes that have runs here may still connect. */
  public void stopping() {
    stopping = true;
  }

  @Override
  public void close() {
    stopping();
    loops.forEach(Loop::stop);
    connections.forEach(Connection::close);
    allPeers().forEach(peer -> drop(peer, new SentBack("the worker stopped first")));
  }

  void greet(Connection connection, Hello hello) {
    connection.pause();
    changes.execute(
        () -> {
          try {
            welcome(connection, hello);
          } catch (RuntimeException e) {
            turnAway(connection, e);
          } finally {
            connection.resume();
            hello.functions().keySet().forEach(this::follow);
          }
        });
  }

  synchronized void lose(Connection connection) {
    connections.remove(connection);
    Peer peer = connection.peer;
    if (peer == null || !connection.equals(peer.connection)) {
      return;
    }
    peer.disconnect();
    if (peer.runs.isEmpty()) {
      LOG.info("{} has disconnected", peer);
      remove(peer);
    } else {
      LOG.warn(
          "The connection of {} is lost; its jobs are kept for it for {}",
          peer,
          Durations.format(lapse));
      resize(peer);
    }
  }

  synchronized void letLeave(Peer peer, boolean atOnce) {
    peer.leaving = true;
    resize(peer);
    if (atOnce) {
      drop(peer, new SentBack("its function's process was stopped"));
    }
    peer.closeIfLeft();
  }

  /** The output of a step whose connection was lost, here or at another worker. */
  void keepLate(Peer peer, Line line, Runnable done) {
    String ticket = line.text("ticket");
    String name = line.text("name");
    long run = line.number("run");
    long call = line.number("call");
    peer.lateOutputs.incrementAndGet();
    callThreads.execute(
        () -> {
          try {
            Claim claim = peer.tickets.check(ticket);
            byte[] output = RemoteCall.checked(name, line.value());
            var unused = checkpoints.save(ProxyJob.lateOutput(claim, name, output)).join();
          } catch (RuntimeException e) {
            LOG.warn("A late output from {} is not recorded: {}", peer, Texts.rootMessage(e));
          } finally {
            done.run();
            peer.send(Line.write(Line.head("kept").put("run", run).put("call", call), null));
            Optional.ofNullable(peer.runs.get(run))
                .map(own -> own.find(call))
                .ifPresent(step -> step.giveUp(connectionWasLost()));
            peer.lateOutputs.decrementAndGet();
            peer.closeIfLeft();
          }
        });
  }

  private void welcome(Connection connection, Hello hello) {
    String key = Peer.key(connection.grant, hello);
    if (!comesBack(key, connection, hello)) {
      if (stopping) {
        connection.close();
        return;
      }
      hello.functions().forEach((queue, offer) -> queues.open(queue, offer.options()));
      synchronized (this) {
        if (!connection.closed) {
          Peer peer = new Peer(connection.grant, hello);
          peers.put(key, peer);
          attach(peer, connection);
          LOG.info("{} has connected for {}", peer, hello.functions().keySet());
        }
      }
    }
  }

  private synchronized boolean comesBack(String key, Connection connection, Hello hello) {
    Peer peer = peers.get(key);
    if (peer != null && !connection.closed) {
      peer.disconnect();
      peer.giveUpRuns(connectionWasLost(), hello.steps());
      attach(peer, connection);
      LOG.info("{} has come back", peer);
    }
    return peer != null;
  }

  private void attach(Peer peer, Connection connection) {
    connection.peer = peer;
    connection.wire.send(Line.write(Line.head("welcome").put("lapse", lapse.toMillis()), null));
    peer.connection = connection;
    connection.heard();
    resize(peer);
  }

  private static void turnAway(Connection connection, RuntimeException why) {
    for (Throwable cause : Texts.causes(why)) {
      Halt.ifOutOfMemory(cause);
      if (cause instanceof BadInput
          || (cause instanceof ServerFailure failure && !failure.isOutage())) {
        connection.refuse(String.valueOf(cause.getMessage()));
        return;
      }
    }
    LOG.warn("A function cannot be taken on yet: {}", Texts.rootMessage(why));
    connection.close();
  }

  private synchronized RemoteRun place(ProxyJob job) {
    String queue = job.attempt().claim().queue();
    Peer peer =
        peers.values().stream()
            .filter(each -> each.running(queue) < each.slots(queue))
            .min(
                Comparator.comparingDouble(each -> (each.running(queue) + 1.0) / each.slots(queue)))
            .orElseThrow(() -> new SentBack("its function's process had just left"));
    RemoteRun run = new RemoteRun(++lastRun, job, peer, callThreads);
    peer.count(queue, 1);
    peer.runs.put(run.id, run);
    return run;
  }

  private synchronized void release(RemoteRun run) {
    run.peer.count(run.queue(), -1);
    if (!run.peer.takesJobs()) {
      resize(run.queue());
    }
    run.peer.forgetIfOver(run);
  }

  private synchronized void drop(Peer peer, SentBack why) {
    peer.disconnect();
    peer.giveUpRuns(why, Set.of());
    remove(peer);
  }

  private void remove(Peer peer) {
    peers.values().remove(peer);
    resize(peer);
    changes.execute(() -> peer.hello.functions().keySet().forEach(this::follow));
  }

  private void resize(Peer peer) {
    peer.hello.functions().keySet().forEach(this::resize);
  }

  private void resize(String queue) {
    int slots = 0;
    int others = 0;
    for (Peer peer : peers.values()) {
      slots += peer.slots(queue);
      others += peer.takesJobs() ? 0 : peer.running(queue);
    }
    queues.resize(queue, slots, others);
  }

  /** Gives a queue the options of the process that came last, or closes it if none is left. */
  private void follow(String queue) {
    Optional<Hello.Offer> latest =
        allPeers().stream()
            .flatMap(peer -> Optional.ofNullable(peer.hello.functions().get(queue)).stream())
            .reduce((earlier, later) -> later);
    try {
      if (!stopping) {
        latest.ifPresentOrElse(
            offer -> queues.open(queue, offer.options()), () -> queues.close(queue));
      }
    } catch (RuntimeException e) {
      LOG.warn("queue={} keeps its options: {}", queue, Texts.rootMessage(e));
    }
  }

  private Duration watch() {
    long silentSince = System.nanoTime() - lapse.toNanos();
    for (Connection connection : connections) {
      if (connection.paused) {
        connection.heard();
      } else if (connection.peer == null && connection.openedNanos - silentSince < 0) {
        connection.close();
      }
      connection.wire.ping();
    }
    for (Peer peer : allPeers()) {
      if (peer.heardNanos - silentSince < 0) {
        LOG.warn("{} has been silent for {}, and is given up", peer, Durations.format(lapse));
        drop(peer, new Interrupted("its function's process died or froze"));
      }
    }
    return LOOK.compareTo(lapse.dividedBy(4)) < 0 ? LOOK : lapse.dividedBy(4);
  }

  private Duration checkTokens() {
    Map<String, Boolean> revoked = new HashMap<>();
    for (Connection connection : connections) {
      Grant grant = connection.grant;
      if (revoked.computeIfAbsent(grant.seal(), same -> grant.isRevoked().getAsBoolean())) {
        connection.refuse("the token " + grant + " has been revoked");
        Optional.ofNullable(connection.peer)
            .ifPresent(peer -> drop(peer, new SentBack("its function's token was revoked")));
      }
    }
    return LOOK;
  }

  private synchronized List<Peer> allPeers() {
    return List.copyOf(peers.values());
  }

  private static SentBack connectionWasLost() {
    return new SentBack("the connection to its function was lost, and has come back");
  }
}
