package io.waybill.worker;

import io.waybill.ledger.reports.Throughput;
import io.waybill.maintenance.Heartbeat;
import io.waybill.maintenance.LapseSweep;
import io.waybill.maintenance.QueueAudit;
import io.waybill.maintenance.Retention;
import io.waybill.runtime.Loop;
import io.waybill.runtime.Outage;
import io.waybill.runtime.text.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** The services that every worker runs, whichever queues it consumes. */
final class Background {
  private final Heartbeat heartbeat;
  private final Loop beating;
  private final Loop relaying;
  private final Loop counting;
  private final List<Loop> recovering = new ArrayList<>();

  Background(Node node) {
    heartbeat = new Heartbeat(node);
    beating = loop(node, "heartbeat", heartbeat::runOnce);
    relaying = loop(node, "relay", node.relay()::runOnce);
    Throughput throughput = new Throughput(node.ledger());
    counting = loop(node, "throughput", () -> node.activity().runOnce(throughput));
    recovering.add(loop(node, "lapse", new LapseSweep(node)::runOnce));
    recovering.add(loop(node, "audit", new QueueAudit(node)::runOnce));
    node.settings()
        .retention()
        .ifPresent(
            age -> recovering.add(loop(node, "retention", new Retention(node, age)::runOnce)));
  }

  void start() {
    beating.start();
    relaying.start();
    counting.start();
    recovering.forEach(Loop::start);
  }

  void wakeRelay() {
    relaying.wake();
  }

  void stopRelaying() {
    relaying.stop();
    recovering.forEach(Loop::stop);
  }

  void stopHeartbeat() {
    counting.finish();
    beating.stop();
    heartbeat.signOff();
  }

  private static Loop loop(Node node, String name, Supplier<Duration> runOnce) {
    Outage database = node.ledger().outage();
    return new Loop(
        name,
        database,
        () -> {
          if (node.ledger().halt().cause().isPresent()) {
            return Durations.LONGEST;
          }
          node.migrate();
          return runOnce.get();
        });
  }
}
