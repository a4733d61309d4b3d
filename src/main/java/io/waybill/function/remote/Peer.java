package io.waybill.function.remote;

import io.waybill.job.retry.SentBack;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One process that runs functions for this worker. It outlasts its connection while it has runs,
 * since it may come back. {@code Peers} guards what changes in it.
 */
final class Peer {
  final Grant grant;
  final Tickets tickets;
  final Hello hello;
  final Map<Long, RemoteRun> runs = new ConcurrentHashMap<>();

  /** Those that are on their way to the ledger. */
  final AtomicInteger lateOutputs = new AtomicInteger();

  /** By queue, the runs whose functions have not ended. */
  private final Map<String, Integer> running = new HashMap<>();

  volatile @Nullable Wire wire;
  volatile long heardNanos = System.nanoTime();
  volatile boolean leaving;

  Peer(Grant grant, Hello hello) {
    this.grant = grant;
    this.hello = hello;
    tickets = new Tickets(grant.seal());
  }

  static String key(Grant grant, Hello hello) {
    return grant.seal() + " " + hello.process();
  }

  boolean takesJobs() {
    return wire != null && !leaving;
  }

  /** How many of the queue's jobs it takes at once. */
  int slots(String queue) {
    Hello.Offer offer = hello.functions().get(queue);
    return offer == null || !takesJobs() ? 0 : offer.slots();
  }

  int running(String queue) {
    return running.getOrDefault(queue, 0);
  }

  void count(String queue, int more) {
    running.merge(queue, more, Integer::sum);
  }

  void send(byte[] line) {
    Wire now = wire;
    if (now != null) {
      now.send(line);
    }
  }

  void add(RemoteRun run) {
    runs.put(run.id, run);
    var unused =
        run.over.thenRun(
            () -> {
              runs.remove(run.id);
              closeIfLeft();
            });
  }

  /** The close tells the process that no job is on its way to it. */
  void closeIfLeft() {
    Wire now = wire;
    if (leaving && runs.isEmpty() && lateOutputs.get() == 0 && now != null) {
      now.close();
    }
  }

  void disconnect() {
    Wire old = wire;
    runs.values().forEach(RemoteRun::lose);
    wire = null;
    if (old != null) {
      old.close();
    }
  }

  static SentBack cameBack() {
    return new SentBack("the connection to its function was lost, and has come back");
  }

  void giveUpRuns(SentBack why, Set<Hello.StepId> alive) {
    for (RemoteRun run : runs.values()) {
      run.giveUp(why, alive);
    }
  }

  @Override
  public String toString() {
    return hello.name();
  }
}
