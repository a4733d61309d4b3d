package io.waybill.broker.consume;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Command;
import com.rabbitmq.client.TrafficListener;
import java.time.Duration;
import java.util.function.IntUnaryOperator;

/**
 * Stops reading a connection while too many bytes have arrived that no budget covers yet. AMQP's
 * prefetch counts messages, and the client reads them all into memory as fast as they come.
 */
public final class Inflow implements TrafficListener {
  private static final long MOST_BYTES = 4 * 1024 * 1024;

  /**
   * The client drops what it has read for a channel that closes, and nobody will ever pin that. So
   * around a close, bytes are forgotten after this long. At other times they only wait for a busy
   * consumer, and forgetting them would let a backlog fill the heap.
   */
  private static final Duration UNTIL_DROPPED = Duration.ofSeconds(1);

  private long unpinned;
  private long unplaced;
  private int channelsClosing;
  private boolean anyClosed;

  @Override
  public void write(Command outbound) {
    if (outbound.getMethod() instanceof AMQP.Channel.Close) {
      noteClose(closing -> closing + 1);
    } else if (outbound.getMethod() instanceof AMQP.Connection.Open) {
      noteClose(closing -> 0);
    }
  }

  /** Runs on the client's reading thread, before it hands the command on. */
  @Override
  public void read(Command inbound) {
    if (inbound.getMethod() instanceof AMQP.Basic.Deliver) {
      arrive(inbound.getContentHeader() instanceof AMQP.BasicProperties of ? of.getBodySize() : 0);
    } else if (inbound.getMethod() instanceof AMQP.Channel.CloseOk) {
      noteClose(closing -> Math.max(0, closing - 1));
    } else if (inbound.getMethod() instanceof AMQP.Channel.Close) {
      noteClose(closing -> closing);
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

  private synchronized void noteClose(IntUnaryOperator closing) {
    channelsClosing = closing.applyAsInt(channelsClosing);
    anyClosed = true;
  }

  private synchronized void arrive(long bytes) {
    long since = System.nanoTime();
    try {
      while (unpinned + unplaced > MOST_BYTES) {
        wait(UNTIL_DROPPED.toMillis());
        if (anyClosed && System.nanoTime() - since >= UNTIL_DROPPED.toNanos()) {
          unpinned = 0;
          anyClosed = channelsClosing > 0;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    unpinned += bytes;
  }
}
