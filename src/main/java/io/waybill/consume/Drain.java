package io.waybill.consume;

import io.waybill.ledger.db.Ledger;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A stop's wait for running attempts, since one that is cut short is paid for twice. */
public final class Drain {
  private static final Logger LOG = LoggerFactory.getLogger(Drain.class);
  private static final Duration LOOK = Duration.ofMillis(20);

  private volatile @Nullable Duration grace;

  public Drain(@Nullable Duration grace) {
    this.grace = grace;
  }

  /** Replaces {@code waybill.grace}, also for a wait that has begun. */
  public void limit(Duration shorter) {
    grace = shorter;
  }

  /**
   * Stops the claims of {@code consumers}, and answers whether their jobs all came to an end. An
   * interrupt does not end the wait, and is cleared: Camel sends one at its own shutdown timeout.
   */
  public boolean await(Collection<QueueConsumer> consumers, Ledger ledger) {
    consumers.forEach(QueueConsumer::drain);
    long start = System.nanoTime();
    String said = "";
    while (true) {
      var unused = Thread.interrupted();
      int running = consumers.stream().mapToInt(QueueConsumer::jobsInFlight).sum();
      if (running == 0) {
        return true;
      }

      Duration limit = grace;
      if (ledger.halt().cause().isPresent()
          || (limit != null && System.nanoTime() - start >= limit.toNanos())) {
        return false;
      }
      String also = ledger.outage().cause().isPresent() ? ", and for the database" : "";
      if (said.isEmpty() || (!also.isEmpty() && !said.endsWith(also))) {
        said = Texts.count(running, "running job") + also;
        LOG.info(
            "The stop waits for {}; {}",
            said,
            limit == null ? "no waybill.grace limits it" : "at most " + Durations.format(limit));
      }
      LockSupport.parkNanos(LOOK.toNanos());
    }
  }
}
