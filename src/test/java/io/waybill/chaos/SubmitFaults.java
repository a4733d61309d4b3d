package io.waybill.chaos;

import io.waybill.support.AmqpProxy;
import io.waybill.support.Child;
import io.waybill.support.Fault;
import io.waybill.support.Frame;
import io.waybill.support.Jar;
import io.waybill.support.Patience;
import io.waybill.support.PostgresProxy;
import java.sql.Connection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** Submits that are cut short, race, commit late, or roll back. */
final class SubmitFaults {
  private SubmitFaults() {}

  /** Kills one submit as it commits and the next as it publishes; a third has more to add. */
  static void kill(Episode episode) throws Exception {
    Rig rig = episode.rig;
    List<Job> all = episode.load.jobs(Queue.WRITING, episode.pace.pick(1000, 150));
    List<Job> first = all.subList(0, all.size() * 2 / 3);
    try (var postgres = new PostgresProxy(rig.database.url());
        var amqp = new AmqpProxy(rig.servers.amqpUrl())) {
      Jar jar = rig.jar(amqp.url(), postgres.url());
      try (Fault held = postgres.hold("COMMIT");
          Child submitter = episode.load.submitter(jar, first)) {
        Patience.until("a commit", () -> held.hits() > 0 || !submitter.alive());
        episode.expect(held.hits() > 0, "submit ended before any commit: " + submitter.err());
        submitter.kill();
        postgres.cut();
      }
      // A worker's relay may take the jobs first, and then this submit ends by itself.
      try (Fault lost = amqp.drop(f -> f.is(Frame.Kind.PUBLISH) && episode.random.nextBoolean());
          Child submitter = episode.load.submitter(jar, first)) {
        Patience.until("a publish", () -> lost.hits() > 0 || !submitter.alive());
        submitter.kill();
      }
    }
    Set<String> stored = episode.observer.rows().keySet();
    episode.load.accept(first.stream().filter(job -> stored.contains(job.id())).toList());
    episode.healed();
    episode.awaitFinished(Load.ids(first));
    try (Child again = episode.load.submitter(rig.jar, all)) {
      again.awaitExit().orFail();
    }
    episode.load.accept(all);
  }

  /** An open transaction with the middle id keeps either from ending before the other begins. */
  static void oppositeOrders(Episode episode) throws Exception {
    Rig rig = episode.rig;
    List<Job> up = episode.load.jobs(Queue.PLAIN, episode.pace.pick(1500, 100));
    var down = new ArrayList<>(up);
    Collections.reverse(down);
    try (Connection middle = rig.database.connect()) {
      middle.setAutoCommit(false);
      Load.submit(middle, up.get(up.size() / 2));
      try (Child first = episode.load.submitter(rig.jar, up);
          Child second = episode.load.submitter(rig.jar, down)) {
        Patience.until(
            "both submits to wait",
            () -> !first.alive() || !second.alive() || waitingForLocks(rig) >= 2);
        middle.rollback();
        for (Child submitter : List.of(first, second)) {
          // With 3 the jobs are stored, and the other submit or a relay is still publishing them.
          Child.Exit exit = submitter.awaitExit();
          episode.expect(Set.of(0, 3).contains(exit.code()), "a submit ended with " + exit);
        }
      }
    }
    episode.load.accept(up);
    episode.healed();
  }

  static void lateCommit(Episode episode) throws Exception {
    Job late = episode.load.job(Queue.WRITING, 0);
    Job undone = episode.load.job(Queue.WRITING, 0);
    Instant start = Instant.now();
    try (Connection committing = episode.rig.database.connect();
        Connection rollingBack = episode.rig.database.connect()) {
      committing.setAutoCommit(false);
      rollingBack.setAutoCommit(false);
      Load.submit(committing, late);
      Load.submit(rollingBack, undone);
      episode.sleep(episode.pace.seconds(20, 1));
      episode.awaitProgress();
      episode.expect(!wasSeen(episode, start, late), "a job went out before its commit");
      rollingBack.rollback();
      committing.commit();
    }
    episode.load.accept(List.of(late));
    episode.healed();
    Patience.until("the late job", () -> episode.observer.in("done").contains(late.id()));
    episode.expect(!wasSeen(episode, start, undone), "a job that was rolled back went out");
  }

  private static int waitingForLocks(Rig rig) {
    return rig.query("SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock'", row -> true)
        .size();
  }

  private static boolean wasSeen(Episode episode, Instant start, Job job) {
    return episode.observer.rows().containsKey(job.id())
        || !episode.rig.wire.since(start, f -> f.messageIds().contains(job.id())).isEmpty();
  }
}
