package io.waybill.ask;

import io.waybill.ledger.reports.QueueStats.Tally;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Whoever waits for a run. */
public interface Watcher {
  void note(String text);

  /** How this run's jobs stand, why they do not go on if they do not, and what they have cost. */
  void progress(Tally tally, @Nullable String obstacle, Supplier<Optional<BigDecimal>> cost);
}
