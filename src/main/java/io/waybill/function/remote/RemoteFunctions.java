package io.waybill.function.remote;

import io.waybill.function.ProxyFunction;
import io.waybill.function.ProxyJob;
import io.waybill.job.retry.Interrupted;
import io.waybill.job.retry.SentBack;
import io.waybill.ledger.checkpoints.CheckpointLedger;
import io.waybill.runtime.Loop;
import io.waybill.runtime.Outage;
import io.waybill.runtime.SharedThreads;
import io.waybill.runtime.text.Durations;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One worker's end of the functions in other processes. It watches their connections and tokens.
 */
public final class RemoteFunctions implements ProxyFunction, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(RemoteFunctions.class);
  private static final int MAX_CONNECTIONS = 1000;
  private static final Duration LOOK = Duration.ofSeconds(1);
  private static final SharedThreads THREADS = new SharedThreads();

  private final Duration lapse;
  private final Peers peers;
  private final LateOutputs lateOutputs;
  private final Set<Connection> connections = ConcurrentHashMap.newKeySet();
  private final List<Loop> loops;

  /** {@code lapse} is how long a silent process keeps its jobs. */
  public RemoteFunctions(
      RemoteQueues queues, CheckpointLedger checkpoints, Outage database, Duration lapse) {
    this.lapse = lapse;
    Executor callThreads = THREADS.named("remote-call");
    peers = new Peers(queues, lapse, callThreads);
    lateOutputs = new LateOutputs(checkpoints, callThreads);
    loops =
        List.of(
            new Loop("remote-watch", new Outage("functions' connections"), this::watch),
            new Loop("remote-tokens", database, this::checkTokens));
    loops.forEach(Loop::start);
  }

  /** Whether one more process may connect. */
  public boolean hasRoom() {
    return connections.size() < MAX_CONNECTIONS;
  }

  public Connection connect(Wire wire, Grant grant) {
    Connection connection = new Connection(wire, grant, peers, lateOutputs, connections::remove);
    connections.add(connection);
    return connection;
  }

  @Override
  public byte[] runElsewhere(ProxyJob job, byte[] input) throws Exception {
    return peers.run(job, input);
  }

  /** Only the processes that have runs here may still connect. */
  public void stopping() {
    peers.stopping = true;
  }

  @Override
  public void close() {
    stopping();
    loops.forEach(Loop::stop);
    connections.forEach(Connection::close);
    peers.all().forEach(peer -> peers.drop(peer, new SentBack("the worker stopped first")));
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
    for (Peer peer : peers.all()) {
      if (peer.heardNanos - silentSince < 0) {
        LOG.warn("{} has been silent for {}, and is given up", peer, Durations.format(lapse));
        peers.drop(peer, new Interrupted("its function's process died or froze"));
      }
    }
    peers.closeIdleQueues();
    return LOOK.compareTo(lapse.dividedBy(4)) < 0 ? LOOK : lapse.dividedBy(4);
  }

  private Duration checkTokens() {
    Map<String, Boolean> revoked = new HashMap<>();
    for (Connection connection : connections) {
      Grant grant = connection.grant;
      if (revoked.computeIfAbsent(grant.seal(), same -> grant.isRevoked().getAsBoolean())) {
        connection.refuse("the token " + grant + " has been revoked");
        Optional.ofNullable(connection.peer)
            .ifPresent(peer -> peers.drop(peer, new SentBack("its function's token was revoked")));
      }
    }
    return LOOK;
  }
}
