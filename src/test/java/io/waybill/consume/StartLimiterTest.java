package io.waybill.consume;

import static io.waybill.support.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.broker.consume.OfflineChannel;
import io.waybill.job.delivery.Accept;
import io.waybill.job.payload.Format;
import io.waybill.job.retry.RetryPolicy;
import io.waybill.job.worker.Observer;
import io.waybill.job.worker.WorkerOptions;
import io.waybill.ledger.claim.Receipts;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.workers.LiveClaims;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Queues whose jobs each need the JVM's one overdraft of memory. */
class StartLimiterTest {
  private static final long HUGE = Long.MAX_VALUE;

  private final Ledger ledger = Ledger.at("postgresql://127.0.0.1/none");
  private final StartLimiter first = limiter();
  private final StartLimiter second = limiter();

  @AfterEach
  void close() {
    first.abandon();
    second.abandon();
    ledger.close();
  }

  @Test
  void queueThatIsPausedWhileItWaitsForMemoryLeavesItToOthers() {
    StartLimiter.Slot running = (StartLimiter.Slot) acquire(first).join();
    CompletableFuture<StartLimiter.Grant> paused = acquire(second);
    CompletableFuture<StartLimiter.Grant> next = acquire(first);
    second.setPaused(true);

    first.release(running, /* started= */ true);

    eventually(() -> assertThat(next).isDone());
    assertThat(paused).isNotDone();
    first.release((StartLimiter.Slot) next.join(), /* started= */ true);
  }

  private StartLimiter limiter() {
    LiveClaims claims = new LiveClaims();
    claims.keptAliveUntil(System.nanoTime() + Duration.ofHours(1).toNanos());
    Duration hour = Duration.ofHours(1);
    return new StartLimiter(
        new WorkerOptions(
            "q",
            2,
            4,
            null,
            new RetryPolicy(1, hour, hour),
            hour,
            null,
            Format.JSON,
            null,
            null,
            Accept.ANY,
            true,
            WorkerOptions.Sharing.FREELY,
            null,
            false,
            null,
            false,
            false),
        new WorkerParts(
            1,
            ledger,
            claims,
            new Receipts(ledger),
            new Observer() {},
            hour,
            () -> {},
            queue -> {},
            () -> {},
            queue -> Format.JSON),
        () -> 0);
  }

  private static CompletableFuture<StartLimiter.Grant> acquire(StartLimiter limiter) {
    return limiter.acquire(
        new OfflineChannel().deliver("a", Map.of(), new byte[0], false, how -> {}), HUGE);
  }
}
