package io.waybill.ledger.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.Wait;
import io.waybill.job.delivery.DeliveryTable.Action;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that happens to both the ledger and the model, which must answer alike. A job is named
 * by its id, and a child as {@code PARENT.N}. An attempt has the number that its delivery gave it.
 */
interface Step {
  /** Every delay, sleep and timeout, in minutes. It is over after the next {@link AnHourPasses}. */
  int DELAY = 30;

  /** In minutes. A job that is scheduled for later expires only in the second hour. */
  int TTL = 45;

  int MAX_ATTEMPTS = 2;

  /** How a payload or a signal compares with others of its job. */
  enum Spelling {
    USUAL,
    /** The same JSON value in other bytes. */
    SPACED,
    OTHER_VALUE;

    boolean sameValueAs(Spelling other) {
      return (this == OTHER_VALUE) == (other == OTHER_VALUE);
    }
  }

  enum Option {
    HIGH,
    LATER,
    EXPIRES,
    THEN
  }

  enum Failure {
    ERROR,
    ERROR_WITH_BACKOFF,
    PERMANENT,
    RETRY_LATER,
    ORDERLY_STOP
  }

  enum Selection {
    JOB,
    GROUP,
    TENANT
  }

  void run(RealLedger real, Model model);

  /** False if shrinking has taken out the step that made its job or its attempt. */
  default boolean appliesTo(Model model) {
    return true;
  }

  interface OfJobs extends Step {
    List<String> jobs();

    @Override
    default boolean appliesTo(Model model) {
      return model.jobs.keySet().containsAll(jobs());
    }
  }

  interface OfAttempt extends Step {
    int attempt();

    @Override
    default boolean appliesTo(Model model) {
      return model.attempts.containsKey(attempt()) && !model.attempts.get(attempt()).isBusy();
    }
  }

  /** A worker starts whose route has this {@code tenantConcurrency}, or 0, and {@code ordered}. */
  record Share(int cap, boolean ordered) implements Step {
    @Override
    public void run(RealLedger real, Model model) {
      real.share(this);
      model.share(this);
    }
  }

  record Submit(
      String id,
      @Nullable String group,
      @Nullable String tenant,
      Spelling spelling,
      List<Option> options)
      implements Step {
    String job() {
      return group == null ? id : group + "/" + id;
    }

    @Override
    public void run(RealLedger real, Model model) {
      assertThat(real.submit(this)).isEqualTo(model.submit(this));
    }
  }

  /** A submit with {@code then} and no jobs. */
  record Arm(String group) implements Step {
    @Override
    public void run(RealLedger real, Model model) {
      real.arm(group);
      model.arm(group);
    }
  }

  /** Publishes all that may go out. Under a cap the ledger chooses, and the model judges. */
  record Relay(boolean confirmed) implements Step {
    @Override
    public void run(RealLedger real, Model model) {
      model.relay(real.relay(confirmed), confirmed);
    }
  }

  /** A message arrives, which may be a stale one. A job that has waited tries to go on. */
  record Deliver(String job, Spelling spelling, int attempt) implements OfJobs {
    @Override
    public List<String> jobs() {
      return List.of(job);
    }

    @Override
    public void run(RealLedger real, Model model) {
      Action action = real.deliver(job, spelling, attempt);
      assertThat(action).isIn(model.actionsFor(job, spelling));
      if (action == Action.CLAIM) {
        assertThat(real.start(attempt)).isEqualTo(model.start(job, attempt));
      } else if (action == Action.EXPIRE) {
        model.expire(job);
      }
    }
  }

  /** A costly step, answered from its checkpoint or else bought and saved. */
  record Call(int attempt, String request) implements OfAttempt {
    @Override
    public void run(RealLedger real, Model model) {
      assertThat(real.call(attempt, request)).isEqualTo(model.call(attempt, request));
    }
  }

  record Succeed(int attempt) implements OfAttempt {
    @Override
    public void run(RealLedger real, Model model) {
      assertThat(real.succeed(attempt)).as("committed").isEqualTo(model.succeed(attempt));
    }
  }

  record Fail(int attempt, Failure how) implements OfAttempt {
    @Override
    public void run(RealLedger real, Model model) {
      real.fail(attempt, how);
      model.fail(attempt, how);
    }
  }

  /** A {@code lenient} step goes on after a timeout or a failed child. */
  record Park(
      int attempt, Wait.Kind kind, String signal, int children, boolean timed, boolean lenient)
      implements OfAttempt {
    boolean hasTime() {
      return kind == Wait.Kind.TIME || (kind == Wait.Kind.SIGNAL && timed);
    }

    @Override
    public void run(RealLedger real, Model model) {
      assertThat(real.park(this)).as("committed").isEqualTo(model.park(this));
    }
  }

  /** A few seconds pass, and a worker ends the waits that are over and the groups that are. */
  record Settle() implements Step {
    @Override
    public void run(RealLedger real, Model model) {
      List<String> woken = real.endWaits();
      assertThat(real.takeNotices()).containsExactlyInAnyOrderElementsOf(model.endWaits(woken));
    }
  }

  /** No heartbeat names the {@code frozen} attempts again, though they may yet try to commit. */
  record AnHourPasses(List<Integer> frozen) implements Step {
    @Override
    public void run(RealLedger real, Model model) {
      real.passAnHour(frozen);
      model.passAnHour(frozen);
    }
  }

  record Signal(String job, String name, Spelling spelling) implements OfJobs {
    @Override
    public List<String> jobs() {
      return List.of(job);
    }

    @Override
    public void run(RealLedger real, Model model) {
      assertThat(real.signal(job, name, spelling)).isEqualTo(model.signal(job, name, spelling));
    }
  }

  record Cancel(List<String> jobs) implements OfJobs {
    @Override
    public void run(RealLedger real, Model model) {
      assertThat(real.cancel(jobs)).containsExactlyInAnyOrderElementsOf(model.cancel(jobs));
    }
  }

  record Replay(List<String> jobs, boolean fresh) implements OfJobs {
    @Override
    public void run(RealLedger real, Model model) {
      assertThat(real.replay(jobs, fresh))
          .containsExactlyInAnyOrderElementsOf(model.replay(jobs, fresh));
    }
  }

  record Prune(boolean deadToo) implements Step {
    @Override
    public void run(RealLedger real, Model model) {
      assertThat(real.prune(deadToo)).as("pruned").isEqualTo(model.prune(deadToo));
    }
  }

  record Erase(Selection by, String name) implements Step {
    @Override
    public boolean appliesTo(Model model) {
      return !model.selected(by, name).isEmpty();
    }

    @Override
    public void run(RealLedger real, Model model) {
      assertThat(real.erase(by, name)).as("erased").isEqualTo(model.erase(by, name));
    }
  }

  /** Must change no count. */
  record FoldCounts() implements Step {
    @Override
    public void run(RealLedger real, Model model) {
      real.foldCounts();
    }
  }
}
