package io.waybill.maintenance;

import io.waybill.broker.connection.Topology;
import io.waybill.dispatch.Relay;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.dispatch.LostMessages;
import io.waybill.ledger.dispatch.LostMessages.Head;
import io.waybill.ledger.dispatch.LostMessages.Missing;
import io.waybill.runtime.ServerFailure;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds queued jobs whose messages are gone, after a purge, a deleted queue or a wiped broker. It
 * acts only on a shortfall seen twice running, and only on jobs that were the oldest both times:
 * while a backlog drains, one count can be off by whatever is on the wire.
 */
public final class QueueAudit {
  private static final Logger LOG = LoggerFactory.getLogger(QueueAudit.class);

  /** With no more messages than this, counting is either cheap or badly needed. */
  private static final long SHORT_QUEUE = 10_000;

  /** A queue of this worker, and how many plain clients' messages it has taken from it so far. */
  public record Consumed(String queue, int prefetch, LongSupplier adopted) {}

  /**
   * When a job was first seen as the head, and the count of adoptions by which it must have come.
   */
  private record Mark(Head head, long adoptedBy) {
    /**
     * Plain clients' messages can make up for lost ones in every count. But a queue is first in,
     * first out: once more of them have come than it held, the jobs that were in it then are not
     * there. One that a busy worker still holds gets a second message, which is harmless.
     */
    boolean wasPassed(long adopted) {
      return adopted > adoptedBy;
    }
  }

  /** {@code whole} if a count found nothing missing at this head and length. */
  private record Look(Mark mark, long ready, boolean whole, @Nullable Missing missing) {
    boolean hadHead(Head head) {
      return head.seq() != 0 && head.seq() == mark.head().seq();
    }
  }

  private final LostMessages lost;
  private final Topology broker;
  private final Relay relay;
  private final Duration interval;
  private final Supplier<List<Consumed>> queues;
  private final LookSpacing spacing = new LookSpacing();
  private Map<String, Look> lastTime = Map.of();

  /**
   * Only for {@code queues} consumed here: with nobody to file its letter, a job would look lost.
   */
  public QueueAudit(
      Ledger ledger,
      Topology broker,
      Relay relay,
      Duration interval,
      Supplier<List<Consumed>> queues) {
    this.lost = new LostMessages(ledger);
    this.broker = broker;
    this.relay = relay;
    this.interval = interval;
    this.queues = queues;
  }

  public Duration runOnce() {
    Map<String, Look> earlier = lastTime;
    lastTime = new HashMap<>();
    boolean mayCountLong = spacing.isDue();
    for (Consumed consumed : queues.get()) {
      String queue = consumed.queue();
      Head head = lost.head(queue);
      long ready;
      try {
        ready = broker.readyMessages(queue).orElse(0);
      } catch (ServerFailure e) {
        LOG.debug("queue={} cannot be counted: {}", queue, e.getMessage());
        continue;
      }
      Look before = earlier.get(queue);
      long adopted = consumed.adopted().getAsLong();
      Mark mark =
          before != null && before.hadHead(head)
              ? before.mark()
              : new Mark(head, adopted + ready + consumed.prefetch());
      if (mark.wasPassed(adopted)) {
        dispatchedAgain(queue, lost.redispatchOlder(queue, mark.head()));
      } else {
        lastTime.put(queue, look(queue, mark, head, ready, before, mayCountLong));
      }
    }
    return interval;
  }

  /** A lost job becomes the head and stays so. A long queue whose head moves is not counted. */
  private Look look(
      String queue, Mark mark, Head head, long ready, @Nullable Look before, boolean mayCountLong) {
    boolean sameHead = before != null && before.hadHead(head);
    boolean whole =
        head.seq() == 0
            || (before != null && sameHead && ready == before.ready() && before.whole());
    Missing earlier = before == null ? null : before.missing();
    Supplier<Missing> count = () -> lost.count(queue, ready, head, interval.dividedBy(4));
    Missing now;
    if (head.seq() != 0 && (ready <= SHORT_QUEUE || earlier != null)) {
      now = count.get();
    } else if (sameHead && !whole && mayCountLong) {
      now = spacing.look(count);
    } else {
      return new Look(mark, ready, whole, null);
    }
    long jobs =
        earlier == null || now.jobs() <= 0
            ? 0
            : lost.redispatch(queue, earlier, Math.min(earlier.jobs(), now.jobs()));
    dispatchedAgain(queue, jobs);
    return new Look(mark, ready, now.jobs() <= 0, now.jobs() > 0 && jobs == 0 ? now : null);
  }

  private void dispatchedAgain(String queue, long jobs) {
    if (jobs > 0) {
      LOG.warn("queue={} queued jobs have no message, and are dispatched again: {}", queue, jobs);
      relay.wake();
    }
  }
}
