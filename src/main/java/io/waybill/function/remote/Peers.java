package io.waybill.function.remote;

import io.waybill.function.ProxyJob;
import io.waybill.job.retry.SentBack;
import io.waybill.runtime.Threads;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Texts;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The processes that one worker knows, the queues that they keep open, and who gets the next job.
 */
final class Peers {
  private static final Logger LOG = LoggerFactory.getLogger(Peers.class);

  /** Opens and closes queues, one at a time. */
  final Executor changes = Threads.upTo(1, "remote-queues");

  private final RemoteQueues queues;
  private final Duration lapse;
  private final Executor callThreads;

  /** Oldest first. */
  private final Map<String, Peer> peers = new LinkedHashMap<>();

  /** The queues that have no process left, but still had a job. */
  private final Set<String> stillBusy = ConcurrentHashMap.newKeySet();

  /** A process may come back to another worker, where its old runs' numbers must name nothing. */
  private long lastRun = new SecureRandom().nextLong(1L << 52);

  /** Only the processes that have runs here may then connect. */
  volatile boolean stopping;

  Peers(RemoteQueues queues, Duration lapse, Executor callThreads) {
    this.queues = queues;
    this.lapse = lapse;
    this.callThreads = callThreads;
  }

  /** On the thread of {@link #changes}. Gives null if the process should try another worker. */
  @Nullable Peer welcome(Wire wire, Grant grant, Hello hello) {
    Peer known = comeBack(wire, grant, hello);
    if (known != null || stopping) {
      return known;
    }
    hello.functions().forEach((queue, offer) -> queues.open(queue, offer.options()));
    Peer peer = new Peer(grant, hello);
    synchronized (this) {
      peers.put(Peer.key(grant, hello), peer);
      attach(peer, wire);
    }
    LOG.info(
        "{} has connected, to run the jobs of {}",
        peer,
        String.join(", ", hello.functions().keySet()));
    return peer;
  }

  /** Runs the function in the process that is least busy, on the job's thread. */
  byte[] run(ProxyJob job, byte[] input) throws Exception {
    String queue = job.attempt().claim().queue();
    Peer peer;
    RemoteRun run;
    synchronized (this) {
      peer = leastBusy(queue);
      RunWire wire = new RunWire(++lastRun, Objects.requireNonNull(peer.wire));
      run = new RemoteRun(job, wire, peer.grant, callThreads);
      peer.count(queue, 1);
      peer.add(run);
    }
    try {
      return run.run(input, peer.tickets);
    } finally {
      release(peer, queue);
      run.noteIfOver();
    }
  }

  synchronized void lose(Peer peer, Wire wire) {
    if (!wire.equals(peer.wire)) {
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

  synchronized void drop(Peer peer, SentBack why) {
    peer.disconnect();
    peer.giveUpRuns(why, Set.of());
    remove(peer);
  }

  synchronized List<Peer> all() {
    return List.copyOf(peers.values());
  }

  /** Gives each of these queues the options of the process that came last, or closes it. */
  void follow(Hello hello) {
    hello.functions().keySet().forEach(this::follow);
  }

  void closeIdleQueues() {
    for (String queue : List.copyOf(stillBusy)) {
      stillBusy.remove(queue);
      changes.execute(() -> follow(queue));
    }
  }

  /** Gives null unless the process has runs here. It does not block. */
  synchronized @Nullable Peer comeBack(Wire wire, Grant grant, Hello hello) {
    Peer peer = peers.get(Peer.key(grant, hello));
    if (peer != null) {
      peer.disconnect();
      peer.giveUpRuns(Peer.cameBack(), hello.steps());
      attach(peer, wire);
      LOG.info("{} has come back", peer);
    }
    return peer;
  }

  private void attach(Peer peer, Wire wire) {
    wire.send(Line.write(Line.head("welcome").put("lapse", lapse.toMillis()), null));
    peer.wire = wire;
    peer.heardNanos = System.nanoTime();
    resize(peer);
  }

  private Peer leastBusy(String queue) {
    return peers.values().stream()
        .filter(each -> each.running(queue) < each.slots(queue))
        .min(Comparator.comparingDouble(each -> (each.running(queue) + 1.0) / each.slots(queue)))
        .orElseThrow(() -> new SentBack("its function's process had just left"));
  }

  private synchronized void release(Peer peer, String queue) {
    peer.count(queue, -1);
    if (!peer.takesJobs()) {
      resize(queue);
    }
  }

  private void remove(Peer peer) {
    peers.values().remove(peer);
    resize(peer);
    changes.execute(() -> follow(peer.hello));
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

  private void follow(String queue) {
    if (stopping) {
      return;
    }
    Optional<Hello.Offer> latest =
        all().stream()
            .flatMap(peer -> Optional.ofNullable(peer.hello.functions().get(queue)).stream())
            .reduce((earlier, later) -> later);
    try {
      if (latest.isPresent()) {
        queues.open(queue, latest.get().options());
      } else if (!queues.close(queue)) {
        stillBusy.add(queue);
      }
    } catch (RuntimeException e) {
      LOG.warn("queue={} keeps its options: {}", queue, Texts.rootMessage(e));
    }
  }
}
