package io.waybill.broker.consume;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Command;
import com.rabbitmq.client.TrafficListener;
import java.time.Duration;

/**
 * Stops reading a connection while too many bytes have arrived that no budget covers yet. AMQP's
 * prefetch counts messages, and the client reads them all into memory as fast as they come.
 */
public final class Inflow implements TrafficListener {
  private static final long MOST_BYTES = 4 * 1024 * 1024;

  /** The client drops what it reads for a closed channel, and nobody will ever pin that. */
  private static final Duration UNTIL_DROPPED = Duration.ofSeconds(1);

  private long unpinned;
  private long unplaced;

  @Override
  public void write(Command outbound) {}

  /** Runs on the client's reading thread, before it hands the command on. */
  @Override
  public void read(Command inbound) {
    if (inbound.getMethod() instanceof AMQP.Basic.Deliver) {
      arrive(inbound.getContentHeader() instanceof AMQP.BasicProperties of ? of.getBodySize() : 0);
    }
  }

  synchronized void pinned(long bytes) {
    unpinned = Math.max(0, unpinned - bytes);
    unplaced += bytes;
  }

  /** So many pinned bytes are in a budget, or no longer held. */
  synchronized void placed(long bytes) {
    unplaced -= bytes;
    notifyAll();
  }

  private synchronized void arrive(long bytes) {
    long since = System.nanoTime();
    try {
      while (unpinned + unplaced > MOST_BYTES) {
        wait(UNTIL_DROPPED.toMillis());
        if (System.nanoTime() - since >= UNTIL_DROPPED.toNanos()) {
          unpinned = 0;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    unpinned += bytes;
  }
}
