package io.waybill.ledger.property;

import static io.waybill.ledger.property.RealLedger.DELAY;
import static io.waybill.ledger.property.RealLedger.QUEUE;
import static io.waybill.ledger.property.RealLedger.WORKER;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.job.BudgetKey;
import io.waybill.job.Claim;
import io.waybill.job.Pace;
import io.waybill.job.Wait;
import io.waybill.job.retry.CallWait;
import io.waybill.job.retry.SentToWait;
import io.waybill.ledger.batches.BatchRequest;
import io.waybill.ledger.calls.Budgets;
import io.waybill.ledger.calls.CallReports;
import io.waybill.ledger.calls.Calls;
import io.waybill.ledger.calls.Calls.Answer;
import io.waybill.ledger.calls.Calls.Call;
import io.waybill.ledger.calls.Pauses;
import io.waybill.ledger.calls.Target;
import io.waybill.ledger.checkpoints.CheckpointLedger;
import io.waybill.ledger.checkpoints.CheckpointLedger.Found;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.property.CallStep.Told;
import io.waybill.ledger.property.CallStep.Told.What;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Takes calls through the ledger's classes, in the place of a model step. */
final class RealCalls {
  static final Target TARGET = new Target("m", "small");
  private static final Duration PATIENCE = Duration.ofMinutes(CallStep.PATIENCE);
  private static final Calls.Estimate ESTIMATE =
      new Calls.Estimate(0, BigDecimal.valueOf(CallStep.ESTIMATE), "step");

  private final RealLedger real;
  private final Ledger ledger;
  private final Calls calls;
  private final Pauses pauses;
  private Calls.@Nullable Status status;

  RealCalls(RealLedger real, Ledger ledger) {
    this.real = real;
    this.ledger = ledger;
    calls = new Calls(ledger, WORKER, TARGET, new Calls.Allowance(0, 0, 0, BigDecimal.ZERO, DELAY));
    pauses = new Pauses(ledger);
  }

  Told ask(CallStep.Ask step) {
    RealAttempt attempt = real.attempt(step.attempt());
    UUID id = attempt.idOf(step.request());
    status = null;
    Optional<Found> found = real.reuse(attempt, id);
    if (found.equals(Optional.of(Found.BATCHED))) {
      attempt.openCalls.add(id);
      return Told.of(What.IN_A_BATCH);
    } else if (found.isPresent()) {
      String reply = new String(found.get().value().bytes(), UTF_8);
      if (!reply.equals(Seen.REFUSAL)) {
        return Told.reused(reply);
      }
      real.queue.checkpoints().discard(attempt.claim, id, "it was refused");
    }
    var named = new Calls.Step(step.request(), id);
    if (step.batch() > 0) {
      Duration length = Duration.ofMinutes(step.batch());
      Call call =
          new Call(
              attempt.claim,
              id,
              ESTIMATE,
              new Calls.Batching(length, new BigDecimal("0.5")),
              named);
      if (begin(call) instanceof Answer.Go) {
        byte[] body = Seen.request(attempt.job, step.attempt(), step.request()).getBytes(UTF_8);
        attempt.openCalls.add(id);
        attempt.requests.add(
            new BatchRequest(call.number(), RealBatches.sort(length), step.request(), 1, body));
        return Told.of(What.HELD);
      }
    }
    Claim.Waited waited = attempt.waited;
    var past =
        new Calls.Past(waited != null, waited != null && waited.refusals() > 0, isOverdue(attempt));
    return askDirectly(attempt, new Call(QUEUE, attempt.claim, id, ESTIMATE, past, named));
  }

  private Told askDirectly(RealAttempt attempt, Call call) {
    attempt.call = call;
    Answer answer = begin(call);
    if (answer instanceof Answer.MustWait wait) {
      attempt.mustWait = wait;
      return Told.mustWait(wait.kind(), wait.key());
    } else if (answer instanceof Answer.Probe) {
      attempt.call = new Call(QUEUE, null, UUID.randomUUID(), ESTIMATE, Calls.Past.NONE, null);
      return Told.of(begin(attempt.call) instanceof Answer.Go ? What.PROBE_SENT : What.LATER);
    } else if (answer instanceof Answer.Fenced) {
      return Told.of(What.FENCED);
    }
    return Told.of(answer instanceof Answer.Go ? What.SENT : What.LATER);
  }

  private Answer begin(Call call) {
    Calls.Begun begun = calls.begin(List.of(call), Pace.UNKNOWN, false, true);
    status = begun.status();
    return begun.answers().get(0);
  }

  /** As the last model step was told; null if it did not ask. */
  @Nullable Boolean isPaused() {
    return status == null ? null : status.pause() != null;
  }

  void hear(int number, CallStep.Answer answer) {
    RealAttempt attempt = real.attempt(number);
    Call call = attempt.call;
    boolean isProbe = call.claim() == null;
    if (answer == CallStep.Answer.REPLIES) {
      var reply = new CheckpointLedger.Value(attempt.output(), true);
      end(
          call,
          null,
          isProbe
              ? null
              : new CheckpointLedger.Checkpoint(attempt.claim, call.id(), "m", reply, null));
      attempt.saved = true;
      attempt.replied |= !isProbe;
      attempt.waited = isProbe ? attempt.waited : null;
      return;
    }
    String words = "refused " + (isProbe ? "a probe" : Seen.mark(attempt.job));
    end(call, words, null);
    attempt.refused = true;
    var refused = new Pauses.Refused(TARGET, WORKER, call, words);
    if (answer == CallStep.Answer.LIMITS && !isProbe) {
      // The step asks again, and is then told to wait.
      pauses.holdLane(refused, DELAY);
    } else if (answer == CallStep.Answer.HAS_NO_QUOTA) {
      pauses.pause(refused, new Pauses.Pause(Pauses.Kind.KEY, Duration.ZERO, DELAY));
      attempt.mustWait = new Answer.MustWait(Wait.Kind.PAUSE, TARGET.key());
    } else {
      attempt.mustWait = new Answer.MustWait(Wait.Kind.REFUSAL, TARGET.key());
    }
  }

  private void end(
      Call call, @Nullable String refusal, CheckpointLedger.@Nullable Checkpoint reply) {
    boolean through = refusal == null;
    calls
        .end(
            new Calls.Ending(
                call,
                through ? Calls.Outcome.OK : Calls.Outcome.REJECTED,
                through,
                true,
                Calls.Head.NONE,
                Duration.ZERO,
                refusal,
                bill(through ? CallStep.COST : 0),
                reply))
        .join();
  }

  static Calls.Bill bill(int cost) {
    return new Calls.Bill(cost, cost, 0, BigDecimal.valueOf(cost));
  }

  /** Decides as {@code Caller} does. */
  void goBack(int number) {
    RealAttempt attempt = real.attempt(number);
    Wait.Kind kind = attempt.mustWait.kind();
    String key = attempt.mustWait.key();
    Claim.Waited waited = attempt.waited;
    CallWait wait;
    if (kind == Wait.Kind.BUDGET) {
      wait = new CallWait(new Wait(kind, key, null), null, 0, false, attempt.replied);
    } else if (isOverdue(attempt)) {
      real.fail(number, Step.Failure.PERMANENT);
      return;
    } else {
      Duration left = waited == null ? PATIENCE : PATIENCE.minus(waited.time());
      wait =
          new CallWait(
              new Wait(kind, key, kind == Wait.Kind.REFUSAL ? DELAY : left),
              attempt.call.id(),
              (waited == null ? 0 : waited.refusals()) + (attempt.refused ? 1 : 0),
              waited != null,
              attempt.replied);
    }
    real.fail(number, new SentToWait(wait, "it waits"), Duration.ZERO);
  }

  private static boolean isOverdue(RealAttempt attempt) {
    return attempt.waited != null && attempt.waited.time().compareTo(PATIENCE) >= 0;
  }

  boolean resume() {
    return pauses.resume(TARGET.name()).changed();
  }

  void setBudget(BudgetKey key, @Nullable Integer amount) {
    if (amount == null) {
      new Budgets(ledger).remove(key);
    } else {
      new Budgets(ledger).set(key, BigDecimal.valueOf(amount));
    }
  }

  /** What counts today against the model, and against each of these budgets. */
  Map<String, Integer> spent(List<BudgetKey> keys) {
    Map<String, Integer> spent = new TreeMap<>(Map.of("model", 0));
    new CallReports(ledger)
        .spending(List.of())
        .forEach(each -> spent.put("model", each.spentToday().intValueExact()));
    for (Budgets.Budget each :
        keys.isEmpty() ? List.<Budgets.Budget>of() : new Budgets(ledger).list(null)) {
      BudgetKey key =
          each.tenant() == null
              ? BudgetKey.ofGroup(QUEUE, each.group())
              : BudgetKey.ofTenant(each.tenant());
      if (each.spent() != null && keys.contains(key)) {
        spent.put(key.text(), each.spent().intValueExact());
      }
    }
    return spent;
  }
}
