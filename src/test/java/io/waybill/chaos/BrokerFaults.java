package io.waybill.chaos;

import io.waybill.support.AmqpProxy;
import io.waybill.support.Fault;
import io.waybill.support.Frame;
import io.waybill.support.Patience;
import io.waybill.support.Servers;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;

/** A broker, or the way to it, that fails while keeping its messages. */
final class BrokerFaults {
  private static final Duration RECONNECT = Duration.ofSeconds(10);

  private BrokerFaults() {}

  static void kill(Episode episode) throws Exception {
    var logs = new Logs(episode);
    Fault held = episode.holdCalls();
    episode.backlog(40);
    Instant killed;
    try (Fault down = episode.rig.servers.kill("rabbit1")) {
      killed = Instant.now();
      held.close();
      episode.sleep(episode.pace.seconds(30, 1));
    }
    expectConsumers(episode, killed);
    episode.awaitProgress();
    logs.expectOneOutage();
  }

  /** Before each cut the acks are lost too, so finished jobs are delivered again. */
  static void cut(Episode episode) throws Exception {
    Wire wire = episode.rig.wire;
    for (int i = 0; i < episode.pace.pick(6, 2); i++) {
      try (Fault lost = wire.everywhere(proxy -> proxy.drop(f -> f.is(Frame.Kind.ACK)))) {
        episode.load.burst(20);
        episode.sleep(Duration.ofMillis(200 + episode.random.nextInt(800)));
      }
      Instant cut = Instant.now();
      wire.cut();
      expectConsumers(episode, cut);
    }
  }

  /** The deliveries wait meanwhile, or a claim would make the missing confirm moot. */
  static void loseConfirms(Episode episode) throws Exception {
    Wire wire = episode.rig.wire;
    Instant start = Instant.now();
    try (Fault held = episode.holdCalls()) {
      episode.backlog(episode.pace.overPrefetch());
      String id;
      try (Fault lost = wire.everywhere(proxy -> proxy.drop(f -> f.is(Frame.Kind.CONFIRM)))) {
        List<String> burst = episode.load.burst(10);
        String unconfirmed =
            "SELECT id FROM waybill.receipt JOIN waybill.jobs ON seq = job WHERE observed = 'unknown' AND id = ANY (?)";
        Supplier<List<String>> givenUp =
            () -> episode.rig.database.column(unconfirmed, (Object) burst.toArray(String[]::new));
        Patience.until("a publish to be given up", () -> !givenUp.get().isEmpty());
        id = givenUp.get().get(0);
        episode.expect(
            episode.observer.in("pending").contains(id), "a job was queued without a confirm");
      }
      Patience.until(
          "a second publish",
          () -> wire.since(start, f -> f.is(Frame.Kind.PUBLISH, id)).size() > 1);
    }
    episode.healed();
  }

  static void silence(Episode episode) throws Exception {
    Fault held = episode.holdCalls();
    Instant start = Instant.now();
    try (Fault silent = episode.rig.wire.everywhere(AmqpProxy::silence)) {
      held.close();
      episode.healed();
      episode.rig.wire.awaitConsumers(start, Fleet.SIZE, Queue.LOADED);
      episode.awaitFinished(Load.ids(episode.load.accepted()));
    }
  }

  /** Then kills a node that a worker is using, unless that has just been done. */
  static void killLeader(Episode episode) throws Exception {
    String leader = leaderOf(episode.rig, Queue.WRITING);
    List<String> used = nodesInUse(episode);
    workWithout(episode, leader);
    if (!used.contains(leader)) {
      workWithout(episode, used.get(0));
    }
  }

  /** Cuts off the queue's leader, and then a node that a worker is using, unless that was one. */
  static void partition(Episode episode) throws Exception {
    String leader = leaderOf(episode.rig, Queue.WRITING);
    List<String> used = nodesInUse(episode);
    isolate(episode, leader);
    if (!used.contains(leader)) {
      isolate(episode, used.get(0));
    }
  }

  private static void isolate(Episode episode, String node) throws Exception {
    Servers servers = episode.rig.servers;
    Fault held = episode.holdCalls();
    episode.backlog(40);
    try (Fault apart = servers.isolate(node)) {
      held.close();
      episode.sleep(episode.pace.seconds(45, 15));
      String peers = servers.rabbitmqctl("-n", node + "@localhost", "eval", "nodes().").strip();
      episode.expect(
          peers.equals("[]"), node + " still reached " + peers + ", so nothing was shown");
    }
    episode.healed();
    episode.awaitFinished(Load.ids(episode.load.accepted()));
    WorkerFaults.awaitEveryWorker(episode);
  }

  private static void workWithout(Episode episode, String node) throws Exception {
    Fault held = episode.holdCalls();
    episode.backlog(40);
    try (Fault down = episode.rig.servers.kill(node)) {
      held.close();
      episode.healed();
      episode.awaitFinished(Load.ids(episode.load.accepted()));
      episode.awaitProgress();
      WorkerFaults.awaitEveryWorker(episode);
    }
  }

  private static String leaderOf(Rig rig, Queue queue) {
    return rig.servers
        .rabbitmqctl("--quiet", "list_queues", "name", "leader")
        .lines()
        .filter(line -> line.startsWith(queue + "\t"))
        .map(line -> line.substring(line.indexOf('\t') + 1, line.indexOf('@')))
        .findFirst()
        .orElseThrow();
  }

  private static List<String> nodesInUse(Episode episode) throws Exception {
    Instant start = Instant.now();
    episode.awaitProgress();
    List<AmqpProxy> proxies = episode.rig.wire.proxies();
    return proxies.stream()
        .filter(p -> !p.frames(f -> f.is(Frame.Kind.DELIVER) && f.at().isAfter(start)).isEmpty())
        .map(proxy -> "rabbit" + (proxies.indexOf(proxy) + 1))
        .toList();
  }

  private static void expectConsumers(Episode episode, Instant since) {
    Instant back = Instant.now();
    episode.healed();
    episode.rig.wire.awaitConsumers(since, Fleet.SIZE, Queue.LOADED);
    episode.expectWithin(RECONNECT, back, "consuming again");
  }
}
