package io.waybill.cli.output;

import io.waybill.ledger.reports.QueueStats.Tally;
import io.waybill.runtime.text.Texts;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells a person who waits for jobs how far they are, and at once if something holds them up. */
public final class ProgressBar {
  private static final int WIDTH = 20;

  private final Terminal terminal;
  private final Supplier<Optional<BigDecimal>> cost;
  private final long startNanos = System.nanoTime();
  private long unfinishedAtFirst = -1;
  private @Nullable String lastObstacle;

  public ProgressBar(Terminal terminal, Supplier<Optional<BigDecimal>> cost) {
    this.terminal = terminal;
    this.cost = cost;
  }

  public void show(Tally tally, @Nullable String obstacle) {
    show(tally, obstacle, "");
  }

  /** {@code more} ends the line. */
  void show(Tally tally, @Nullable String obstacle, String more) {
    if (obstacle != null && !obstacle.equals(lastObstacle)) {
      terminal.note("waiting, but " + obstacle);
    }
    lastObstacle = obstacle;
    unfinishedAtFirst = Math.max(unfinishedAtFirst, tally.unfinished());
    if (terminal.isInteractive()) {
      terminal.progress(
          line(tally, obstacle == null ? cost.get() : Optional.empty()) + Texts.oneLine(more));
    }
  }

  private String line(Tally tally, Optional<BigDecimal> spent) {
    int filled = tally.percent() * WIDTH / 100;
    Long left =
        lastObstacle != null
            ? null
            : tally.secondsLeft(
                unfinishedAtFirst - tally.unfinished(),
                Duration.ofNanos(System.nanoTime() - startNanos));
    return "[%s%s] %d%%%s%s; %s"
        .formatted(
            "#".repeat(filled),
            "-".repeat(WIDTH - filled),
            tally.percent(),
            left == null ? "" : ", " + Words.timeLeft(left) + " left",
            spent.map(amount -> ", cost " + ModelWords.cost(amount)).orElse(""),
            Words.counts(tally.jobs()));
  }
}
