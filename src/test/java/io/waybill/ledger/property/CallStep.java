package io.waybill.ledger.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.BudgetKey;
import io.waybill.job.Wait;
import org.jspecify.annotations.Nullable;

/** The steps of calls to one model, and of the waits that these lead to. */
interface CallStep extends Step {
  /** {@code waybill.patience}, in minutes. */
  int PATIENCE = 150;

  /** What a direct call is expected to cost, and what its reply does. A batch takes half off. */
  int ESTIMATE = 4;

  int COST = 2;

  /** The answer to a model step. */
  record Told(What what, @Nullable String reply, Wait.@Nullable Kind waitsFor, String key) {
    enum What {
      REUSED,
      /** Its request is stored already. */
      IN_A_BATCH,
      /** Its estimate is held, and its request is stored when the job parks. */
      HELD,
      SENT,
      PROBE_SENT,
      LATER,
      FENCED,
      MUST_WAIT
    }

    static Told of(What what) {
      return new Told(what, null, null, "");
    }

    static Told reused(String reply) {
      return new Told(What.REUSED, reply, null, "");
    }

    /** Only a budget's key is compared. */
    static Told mustWait(Wait.Kind kind, String key) {
      return new Told(What.MUST_WAIT, null, kind, kind == Wait.Kind.BUDGET ? key : "");
    }
  }

  /** What the model makes of a direct call. */
  enum Answer {
    REPLIES,
    /** With a refusal that pauses it. */
    HAS_NO_QUOTA,
    /** With a 429 that holds back the job's lane. */
    LIMITS,
    /** With one after which only this job waits. */
    REFUSES
  }

  /** A model step, with {@code batch=} of so many minutes unless that is 0. */
  record Ask(int attempt, String request, int batch) implements OfAttempt {
    @Override
    public boolean appliesTo(Model model) {
      return OfAttempt.super.appliesTo(model)
          && !model.attempts.get(attempt).used.contains(request);
    }

    @Override
    public void run(RealLedger real, Model model) {
      model.calls.ask(this, real.calls.ask(this), real.calls.isPaused());
    }
  }

  /** The attempt's call ends. */
  record Hear(int attempt, Answer answer) implements Step {
    @Override
    public boolean appliesTo(Model model) {
      return model.attempts.containsKey(attempt) && model.attempts.get(attempt).inFlight != null;
    }

    @Override
    public void run(RealLedger real, Model model) {
      real.calls.hear(attempt, answer);
      model.calls.hear(attempt, answer);
    }
  }

  /** The attempt ends with the wait that it was told of, whose key may have fired since. */
  record GoBack(int attempt) implements Step {
    @Override
    public boolean appliesTo(Model model) {
      return model.attempts.containsKey(attempt) && model.attempts.get(attempt).mustWait != null;
    }

    @Override
    public void run(RealLedger real, Model model) {
      real.calls.goBack(attempt);
      model.waits.goBack(attempt);
    }
  }

  /** {@code waybill resume --model}. */
  record Resume() implements Step {
    @Override
    public void run(RealLedger real, Model model) {
      assertThat(real.calls.resume()).as("changed").isEqualTo(model.calls.resume());
    }
  }

  /** No amount removes it. */
  record SetBudget(BudgetKey key, @Nullable Integer amount) implements Step {
    @Override
    public void run(RealLedger real, Model model) {
      real.calls.setBudget(key, amount);
      model.money.setBudget(key.text(), amount);
    }
  }
}
