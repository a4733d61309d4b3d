package io.waybill.call;

import io.waybill.job.Wait;
import io.waybill.job.retry.SentToWait;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Asks a step's models in order, until one gives a reply or a failure that is the job's own. The
 * next model is asked only if nothing was sent to this one, or if the job would otherwise be sent
 * back and call again later. So a fallback adds no double bill.
 */
final class Fallback {
  /** Calls one of the models, or throws what would become of a job that had no other. */
  interface Asking {
    Value ask(Caller.Rank rank) throws Exception;
  }

  /** A fallback has refused the request for good, and has billed nothing. */
  static final class NotTaken extends RuntimeException {
    private static final long serialVersionUID = 1L;

    NotTaken(String why) {
      super(why);
    }
  }

  private final BooleanSupplier mustStop;
  private final Asking asking;
  private final Duration longestAway;

  /** What each model that has refused would make of the job. */
  private final List<RuntimeException> refusals = new ArrayList<>();

  /** The first model that has not refused, and only had no place in time. */
  private int busy = -1;

  /** {@code mustStop} says that the attempt is over, or that its worker wants it to end. */
  Fallback(BooleanSupplier mustStop, Duration longestAway, Asking asking) {
    this.mustStop = mustStop;
    this.longestAway = longestAway;
    this.asking = asking;
  }

  Value run(int models, Duration after) throws Exception {
    for (int i = 0; i < models; i++) {
      boolean hasNext = i < models - 1;
      Value reply = ask(new Caller.Rank(i, hasNext, hasNext ? after : null, longestAway));
      if (reply != null) {
        return reply;
      }
    }
    // A model that works, however slowly, is better than a wait for one that does not.
    Value reply = busy < 0 ? null : ask(new Caller.Rank(busy, false, null, longestAway));
    if (reply != null) {
      return reply;
    }
    throw ending();
  }

  private @Nullable Value ask(Caller.Rank rank) throws Exception {
    try {
      return asking.ask(rank);
    } catch (Caller.StillWaiting slow) {
      if (!rank.hasNext() || mustStop.getAsBoolean()) {
        throw slow;
      }
      busy = busy < 0 ? rank.index() : busy;
    } catch (SentToWait sent) {
      // A fallback that lacks a price must not keep the job from a first model that has one.
      if (sent.kind() == Wait.Kind.BUDGET
          || (sent.kind() == Wait.Kind.PRICE && rank.index() == 0)
          || mustStop.getAsBoolean()) {
        throw sent;
      }
      refusals.add(sent);
    } catch (Caller.OutOfPatience overdue) {
      refusals.add(overdue);
    } catch (NotTaken forGood) {
      // A smaller context or a mistyped name there must not kill a job that the first model, which
      // is only away, may yet take.
    }
    return null;
  }

  /**
   * A wait that counts against the job's patience comes before one for money, which does not. Once
   * that has run out, the job is dead unless a model of its waits only for its daily budget.
   */
  private RuntimeException ending() {
    Optional<RuntimeException> overdue =
        refusals.stream().filter(Caller.OutOfPatience.class::isInstance).findFirst();
    if (overdue.isPresent()) {
      return firstOf(Wait.Kind.MODEL_BUDGET).orElseGet(overdue::get);
    }
    return firstOf(Wait.Kind.PAUSE, Wait.Kind.RATE_LIMIT, Wait.Kind.REFUSAL)
        .orElse(refusals.get(0));
  }

  private Optional<RuntimeException> firstOf(Wait.Kind... kinds) {
    return refusals.stream()
        .filter(each -> each instanceof SentToWait sent && List.of(kinds).contains(sent.kind()))
        .findFirst();
  }
}
