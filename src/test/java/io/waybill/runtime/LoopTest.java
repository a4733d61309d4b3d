package io.waybill.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.runtime.text.Durations;
import io.waybill.support.Patience;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class LoopTest {
  private final Outage outage = new Outage("a server");
  private final AtomicInteger runs = new AtomicInteger();

  @Test
  void loopsThatHangHoldUpNoOther() {
    Semaphore server = new Semaphore(0);
    List<Loop> loops = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      loops.add(
          new Loop(
              "hangs",
              outage,
              () -> {
                server.acquireUninterruptibly();
                return Durations.LONGEST;
              }));
    }
    loops.add(
        new Loop(
            "ticks",
            outage,
            () -> {
              runs.incrementAndGet();
              return Duration.ofMillis(1);
            }));

    loops.forEach(Loop::start);

    Patience.until(
        "ticks beside 50 hung runs", () -> server.getQueueLength() == 50 && runs.get() > 20);
    server.release(50);
    loops.forEach(Loop::stop);
  }

  @Test
  void wakeDuringARunOrARestBringsOneMoreRunAndSoDoesFinish() {
    Semaphore mayEnd = new Semaphore(0);
    Loop loop =
        new Loop(
            "test",
            outage,
            () -> {
              runs.incrementAndGet();
              mayEnd.acquireUninterruptibly();
              return Durations.LONGEST;
            });
    loop.start();
    Patience.until("the first run", () -> runs.get() == 1);

    loop.wake();
    loop.wake();
    mayEnd.release(100);
    Patience.until("the second run", () -> runs.get() == 2);
    loop.wake();
    Patience.until("the third run", () -> runs.get() == 3);
    loop.finish();
    Patience.until("the end", loop::hasEnded);

    assertThat(runs).hasValue(4);
  }

  @Test
  void restingLoopHoldsNoThreadAndKeepsItsOutageUntilItEndsItOrStops() {
    Outage other = new Outage("another server");
    AtomicBoolean away = new AtomicBoolean(true);
    AtomicReference<Thread> ranOn = new AtomicReference<>();
    Loop loop =
        new Loop(
            "test",
            new Outage("nothing"),
            () -> {
              other.began("gone for good");
              if (away.get()) {
                outage.began("refused");
              } else {
                outage.ended();
              }
              ranOn.set(Thread.currentThread());
              return Durations.LONGEST;
            });

    loop.start();
    Patience.until(
        "the thread to leave the loop",
        () ->
            ranOn.get() != null
                && Arrays.stream(ranOn.get().getStackTrace())
                    .noneMatch(frame -> frame.getClassName().equals(Loop.class.getName())));
    assertThat(outage.cause()).contains("refused");
    away.set(false);
    loop.wake();
    Patience.until("the outage's end", () -> outage.cause().isEmpty());

    assertThat(other.cause()).contains("gone for good");
    loop.stop();
    Patience.until("the other outage's end", () -> other.cause().isEmpty());
  }
}
