package io.waybill.ledger.property;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;

/**
 * The steps of the workers that attend to batches. Worker 1 is alive. Worker 2 sends no heartbeat,
 * so its batches can be taken over, and it may still go on with them as one that had frozen.
 */
interface BatchStep extends Step {
  /** The values of {@code batch=}, in minutes. */
  List<Integer> LENGTHS = List.of(150, 270);

  enum Deed {
    CREATE,
    CREATE_AND_LOSE_THE_ANSWER,
    /** A search finds the batch at the provider. */
    FIND,
    /** The provider has a reply to the first line, and lets the others expire. */
    ANSWER_FIRST,
    ANSWER_ALL,
    /** The batch fails its validation, and names its last line. */
    REJECT_LAST,
    /** Its create was never listed, or it stayed unreadable. */
    GIVE_UP,
    CLOSE,
    /** The requests that are left join another batch, and this one is removed. */
    CLEAR,
    /** Until the next look, which any worker may take. */
    LEAVE
  }

  /** After a quiet moment, a worker tidies up and begins a batch if any request waits for one. */
  record Gather(int batch, int worker, int length) implements Step {
    @Override
    public void run(RealLedger real, Model model) {
      model.batches.gather(this, real.batches.gather(this));
    }
  }

  /** The worker takes the batches that no live worker is attending to. */
  record Take(int worker) implements Step {
    @Override
    public void run(RealLedger real, Model model) {
      assertThat(real.batches.take(worker))
          .containsExactlyInAnyOrderElementsOf(model.batches.take(worker));
    }
  }

  /** A worker that has or once had the batch goes on with it, and says how it then stands. */
  record Attend(int batch, int worker, Deed deed) implements Step {
    @Override
    public boolean appliesTo(Model model) {
      return model.batches.allows(this);
    }

    @Override
    public void run(RealLedger real, Model model) {
      assertThat(real.batches.attend(this)).isEqualTo(model.batches.attend(this));
    }
  }
}
