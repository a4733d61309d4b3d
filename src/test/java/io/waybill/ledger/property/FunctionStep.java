package io.waybill.ledger.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.Wait;

/** The named calls of a function. Each answers with what the function gets. */
interface FunctionStep extends Step {
  /** The attempt has lost its claim, and the function gets nothing. */
  String SENT_BACK = "sent back";

  /** The wait is not over, so it is among those that the job parks for. */
  String OPEN = "open";

  /** A name is used once in a run. */
  interface Named extends OfAttempt {
    String name();

    @Override
    default boolean appliesTo(Model model) {
      return OfAttempt.super.appliesTo(model)
          && !model.attempts.get(attempt()).used.contains(name());
    }
  }

  /** A step ends, whatever another attempt has recorded since this one began it. */
  record Work(int attempt, String name, boolean fails) implements Named {
    @Override
    public void run(RealLedger real, Model model) {
      assertThat(real.functions.work(this)).isEqualTo(model.functions.work(this));
    }
  }

  /** A signal, a sleep or a map. Its terms count only if the name is new. */
  record Await(int attempt, String name, Wait.Kind kind, boolean timed, int children)
      implements Named {
    boolean hasTime() {
      return kind == Wait.Kind.TIME || (kind == Wait.Kind.SIGNAL && timed);
    }

    /** Whether it is a {@code tryMap}. */
    boolean lenient() {
      return name.startsWith("try");
    }

    @Override
    public void run(RealLedger real, Model model) {
      assertThat(real.functions.await(this)).isEqualTo(model.functions.await(this));
    }
  }

  /** A step that failed an earlier attempt has succeeded, so {@code maxAttempts} starts afresh. */
  record Recover(int attempt) implements OfAttempt {
    @Override
    public void run(RealLedger real, Model model) {
      real.functions.recover(attempt);
      model.functions.recover(attempt);
    }
  }

  /** The job parks for all that is open. With one batched call alone, it is a route's step. */
  record ParkAtStep(int attempt) implements OfAttempt {
    @Override
    public boolean appliesTo(Model model) {
      return OfAttempt.super.appliesTo(model) && model.attempts.get(attempt).hasOpenWaits();
    }

    @Override
    public void run(RealLedger real, Model model) {
      assertThat(real.functions.park(attempt))
          .as("committed")
          .isEqualTo(model.functions.park(attempt));
    }
  }
}
