package io.waybill.chaos;

import com.rabbitmq.client.AMQP;
import io.waybill.support.Child;
import io.waybill.support.Fault;
import io.waybill.support.Frame;
import io.waybill.support.Patience;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * The broker's own limits: its resource alarms, and those on a message's size, age and delivery.
 */
final class BrokerLimitFaults {
  private BrokerLimitFaults() {}

  static void memoryAlarm(Episode episode) throws Exception {
    alarm(episode, "set_vm_memory_high_watermark", "0.000001", "0.6");
  }

  static void diskAlarm(Episode episode) throws Exception {
    alarm(episode, "set_disk_free_limit", "1000000GB", "50MB");
  }

  /** Two long jobs take the queue's two slots, and others wait behind them. */
  static void longJob(Episode episode) throws Exception {
    Duration timeout = episode.pace.seconds(10, 3);
    try (Fault shortened = consumerTimeout(episode.rig, timeout)) {
      Instant start = Instant.now();
      var jobs = new ArrayList<Job>();
      for (int i = 0; i < Fleet.SIZE; i++) {
        jobs.add(episode.load.job(Queue.NARROW, timeout.multipliedBy(3).toMillis()));
      }
      jobs.addAll(episode.load.jobs(Queue.NARROW, 20));
      List<String> ids = episode.load.submit(jobs);
      episode.awaitFinished(ids.subList(0, Fleet.SIZE));
      episode.healed();
      episode.awaitFinished(ids);
      episode.expect(
          !episode.rig.wire.since(start, BrokerLimitFaults::endsConsumer).isEmpty(),
          "the broker never timed a consumer out, so nothing was shown");
    }
  }

  static void longPause(Episode episode) throws Exception {
    Rig rig = episode.rig;
    Duration timeout = episode.pace.seconds(10, 3);
    try (Fault shortened = consumerTimeout(rig, timeout)) {
      List<String> ids;
      try (Fault slow = rig.service.slowDown(1000)) {
        ids = episode.load.submit(episode.load.jobs(Queue.NARROW, 100));
        rig.command("pause", Queue.NARROW);
        Instant paused = Instant.now();
        episode.sleep(timeout.multipliedBy(2));
        // A claim made just before the pause may make its call just after.
        episode.expect(
            rig.service
                .calls(call -> ids.contains(call.job()) && call.at().isAfter(paused.plus(timeout)))
                .isEmpty(),
            "a job started on a paused queue");
      }
      rig.command("resume", Queue.NARROW);
      episode.healed();
      episode.awaitFinished(ids);
    }
  }

  /** The broker closes the channel, on which the job's neighbours were published too. */
  static void messageTooLarge(Episode episode) throws Exception {
    Rig rig = episode.rig;
    Job large = episode.load.job(Queue.PLAIN, 0).padded(2);
    var jobs = new ArrayList<>(episode.load.jobs(Queue.PLAIN, 20));
    jobs.add(episode.random.nextInt(jobs.size()), large);
    setMaxMessageSize(rig, Job.MIB);
    try (Fault lowered = new Fault(() -> setMaxMessageSize(rig, 16 * Job.MIB))) {
      List<String> ids = episode.load.submit(jobs);
      episode.healed();
      episode.awaitFinished(ids);
    }
    episode.expectDead(large, "max_message_size");
  }

  static void policyTtl(Episode episode) throws Exception {
    Rig rig = episode.rig;
    Instant start = Instant.now();
    rig.servers.rabbitmqctl(
        "set_policy", "ttl", "^(plain|writing|capped|ordered)$", "{\"message-ttl\":500}");
    try (Fault policy = new Fault(() -> rig.servers.rabbitmqctl("clear_policy", "ttl"))) {
      try (Fault held = episode.holdCalls()) {
        episode.load.burst(episode.pace.overPrefetch());
        Patience.until("a message to expire", () -> rig.wire.sawLetter(start, "expired"));
        episode.sleep(episode.pace.seconds(10, 1));
      }
      episode.healed();
      episode.awaitFinished(Load.ids(episode.load.accepted()));
    }
  }

  private static void alarm(Episode episode, String command, String raise, String clear)
      throws Exception {
    Rig rig = episode.rig;
    Fault held = episode.holdCalls();
    var backlog = new ArrayList<>(episode.backlog(40));
    // A retry needs a publish.
    backlog.removeAll(episode.load.failingOnce());
    Instant start = Instant.now();
    rig.servers.rabbitmqctl(command, raise);
    try (Fault alarm = new Fault(() -> rig.servers.rabbitmqctl(command, clear))) {
      Patience.until(
          "the broker to block a publisher",
          () ->
              !rig.wire.since(start, f -> f.method() instanceof AMQP.Connection.Blocked).isEmpty());
      held.close();
      Patience.until(
          "acks during the alarm", () -> episode.observer.acks().keySet().containsAll(backlog));

      List<Job> jobs = episode.load.jobs(Queue.WRITING, 20);
      Instant submitted = Instant.now();
      try (Child submitter = episode.load.submitter(rig.jar, jobs)) {
        Child.Exit exit = submitter.awaitExit();
        episode.expect(exit.code() == 3, "during the alarm, submit ended with " + exit);
      }
      episode.expectWithin(Duration.ofSeconds(15), submitted, "submit");
      episode.load.accept(jobs);
      episode.sleep(episode.pace.seconds(15, 0));
    }
    episode.healed();
  }

  private static Fault consumerTimeout(Rig rig, Duration timeout) {
    setConsumerTimeout(rig, timeout, Duration.ofSeconds(1));
    return new Fault(() -> setConsumerTimeout(rig, Duration.ofMinutes(30), Duration.ofMinutes(1)));
  }

  private static void setConsumerTimeout(Rig rig, Duration timeout, Duration checkEvery) {
    rig.servers.rabbitmqctl(
        "eval",
        "application:set_env([{rabbit, [{consumer_timeout, %s}, {channel_tick_interval, %s}]}])."
            .formatted(timeout.toMillis(), checkEvery.toMillis()));
    reconnect(rig);
  }

  /** RabbitMQ's versions read it from one place or the other. */
  private static void setMaxMessageSize(Rig rig, int bytes) {
    rig.servers.rabbitmqctl(
        "eval",
        "application:set_env(rabbit, max_message_size, %1$s), persistent_term:put(max_message_size, %1$s)."
            .formatted(bytes));
    reconnect(rig);
  }

  /** A channel reads the broker's limits when it opens. */
  private static void reconnect(Rig rig) {
    Instant cut = Instant.now();
    rig.wire.cut();
    rig.wire.awaitConsumers(cut, Fleet.SIZE, Queue.COMMON);
  }

  private static boolean endsConsumer(Frame frame) {
    return frame.direction() == Frame.Direction.TO_CLIENT
        && (frame.is(Frame.Kind.CHANNEL_CLOSE) || frame.is(Frame.Kind.CANCEL));
  }
}
