package io.waybill.call;

import io.waybill.api.RetryLater;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.Attempt.Admits;
import io.waybill.call.WaitingLine.Place;
import io.waybill.job.BudgetKey;
import io.waybill.job.Pace;
import io.waybill.job.retry.SentBack;
import io.waybill.job.retry.UntilResumed;
import io.waybill.ledger.calls.Calls;
import io.waybill.ledger.calls.Calls.Answer;
import io.waybill.ledger.calls.Calls.Begun;
import io.waybill.ledger.calls.Calls.Call;
import io.waybill.ledger.calls.Calls.Standing;
import io.waybill.ledger.calls.Calls.Turn;
import io.waybill.ledger.calls.Target;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Texts;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where this worker's calls to one target wait: for their turn, or to hear whether other calls get
 * through. One statement asks the ledger for all of them. A short wait is sat out here; for a pause
 * the job goes back.
 */
final class TargetLimiter implements Attempt.Pause {
  private static final Logger LOG = LoggerFactory.getLogger(TargetLimiter.class);
  private static final long LOOK_MILLIS = 250;

  private static final long POLL_MILLIS = 40;

  private static final long SHORTEST_REST_MILLIS = 5;
  private static final long STALE_MILLIS = 1000;
  private static final int MOST_ASKED = 1000;

  /** After that a call that its budget holds gives its job's slot to others. */
  private static final long HELD_MILLIS = 2000;

  /**
   * How long a refusal waits for a real call to answer it, if one has gone out since and if not.
   */
  private static final long FOR_A_REPLY_MILLIS = 2000;

  private static final long FOR_A_CALL_MILLIS = 100;

  /** A probe to send: to that path, and on record under that queue. */
  record Probe(String path, String queue) {}

  /** Whether a call that starts after the ledger's time {@code after} gets through. */
  private record Question(long after, Probe probe) {}

  final Callee callee;
  final Target target;
  final Calls calls;

  /** The steps and probes that are using it. */
  final AtomicInteger users = new AtomicInteger();

  final AtomicBoolean probing = new AtomicBoolean();
  private final Runnable wakeLoop;
  private final WaitingLine<Call> wanted = new WaitingLine<>();
  private final WaitingLine<Question> questions = new WaitingLine<>();
  private volatile Standing standing = Standing.UNKNOWN;
  private volatile boolean woken;
  private volatile boolean holdsSome;
  private boolean pausesQueue;
  private int mostAsked = Pace.FIRST_CALLS;
  private long askedNanos = System.nanoTime() - TimeUnit.DAYS.toNanos(1);
  private long grantedNanos = askedNanos;
  private long reviewedNanos = askedNanos;
  private long dueNanos = askedNanos;

  TargetLimiter(Callee callee, Target target, Calls calls, Runnable wakeLoop) {
    this.callee = callee;
    this.target = target;
    this.calls = calls;
    this.wakeLoop = wakeLoop;
  }

  Standing standing() {
    return standing;
  }

  @Override
  public Admits admits() {
    Standing now = standing;
    return !now.isPaused() ? Admits.ALL : now.trialDue() ? Admits.ONE : Admits.NONE;
  }

  /**
   * Returns when {@code call} is on record and may be sent, or throws {@link RetryLater}. False for
   * a probe that is no longer needed.
   */
  boolean awaitTurn(@Nullable Waiter waiter, Call call, boolean first) throws InterruptedException {
    Place<Call> turn = wanted.join(waiter, call, first);
    if (wanted.first().filter(turn::equals).isPresent() || holdsSome) {
      wake();
    }
    try {
      return turn.await();
    } catch (InterruptedException e) {
      if (!turn.answer().isCompletedExceptionally()) {
        calls.takeBack(call);
      }
      throw e;
    }
  }

  /** Is answered once a later call has got through, or with {@link RetryLater} if none does. */
  Place<?> ask(@Nullable Waiter waiter, long after, Probe probe) {
    Place<?> question = questions.join(waiter, new Question(after, probe), /* first= */ false);
    wake();
    return question;
  }

  /** A call has ended, which may have made room, answered a question or ended a pause. */
  void ended() {
    if (!wanted.isEmpty() || !questions.isEmpty() || standing.isPaused()) {
      wake();
    }
  }

  void wake() {
    woken = true;
    wakeLoop.run();
  }

  long millisUntilDue() {
    return woken ? 0 : -millisSince(dueNanos);
  }

  /** Whether nothing would be lost with it. */
  boolean isIdle() {
    return users.get() == 0
        && !pausesQueue
        && questions.isEmpty()
        && millisSince(askedNanos) > 60_000;
  }

  /** Asks the ledger, and answers whoever it can. Gives the probe that is now needed, if one is. */
  Optional<Probe> runOnce() {
    woken = false;
    if (millisSince(reviewedNanos) >= LOOK_MILLIS) {
      reviewedNanos = System.nanoTime();
      everyone().forEach(this::review);
      wanted.sweep();
    }
    // A set rate is trusted, and leaves nothing to learn.
    boolean learns = !callee.allowance().hasRate();
    Pace pace = learns ? standing.pace() : Pace.UNKNOWN;
    // The pace is worked out here, so it must be recent.
    boolean stale = learns && millisSince(askedNanos) > STALE_MILLIS;
    List<Place<Call>> asked = wanted.next(stale ? 0 : mostAsked);
    Begun begun =
        calls.begin(
            asked.stream().map(Place::item).toList(),
            pace,
            learns && callee.takesProbes(),
            callee.missingPrice(target.model()).isEmpty());
    askedNanos = System.nanoTime();
    note(begun.standing());
    for (int i = 0; i < begun.answers().size(); i++) {
      answer(asked.get(i), begun.answers().get(i));
    }
    mostAsked = Math.min(Math.max(Pace.FIRST_CALLS, 2 * begun.answers().size()), MOST_ASKED);
    holdsSome = begun.answers().stream().anyMatch(each -> each.turn() == Turn.HELD);
    answerTheRest();
    dueNanos =
        askedNanos + TimeUnit.MILLISECONDS.toNanos(rest(asked.stream().noneMatch(Place::isOpen)));
    return neededProbe();
  }

  /** Ends every wait with {@code failure}. */
  void fail(RuntimeException failure) {
    everyone().forEach(each -> each.answer().completeExceptionally(failure));
    dueNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(LOOK_MILLIS);
  }

  private void note(Standing now) {
    if (now.isPaused() && !standing.isPaused()) {
      LOG.warn(
          "{} is paused, and its jobs wait: {}",
          label(),
          Texts.oneLine(String.valueOf(now.reason())));
    } else if (standing.isPaused() && !now.isPaused()) {
      LOG.info("{} is resumed", label());
      pausesQueue = false;
    }
    standing = now;
  }

  private void answer(Place<Call> each, Answer answer) {
    Turn turn = answer.turn();
    BudgetKey budget = answer.budget();
    if (turn == Turn.HELD && millisSince(each.nanos()) < HELD_MILLIS) {
      return;
    }
    wanted.noteServed(each);
    if (budget != null) {
      String hint =
          budget.lacksPrice() ? "; " + callee.missingPrice(target.model()).orElse("") : "";
      each.answer().completeExceptionally(new UntilResumed(budget.text(), budget.reason() + hint));
    } else if (turn == Turn.FENCED) {
      sendBack(each, "the job was cancelled, or its claim had lapsed; no call was made");
    } else if (!each.answer().complete(turn == Turn.GO)) {
      calls.takeBack(each.item());
    } else if (each.waiter() != null) {
      grantedNanos = askedNanos;
    }
  }

  private void answerTheRest() {
    questions
        .open()
        .filter(each -> standing.throughAt() > each.item().after())
        .forEach(each -> each.answer().complete(true));
    if (standing.isPaused()) {
      questions.open().forEach(this::turnBack);
    }
    if (standing.isPaused() && !standing.trialDue()) {
      wanted
          .open()
          .filter(each -> each.waiter() != null || !standing.isRefusing())
          .forEach(this::turnBack);
      wanted.sweep();
    }
    questions.sweep();
  }

  private void turnBack(Place<?> place) {
    Waiter waiter = place.waiter();
    if (waiter == null) {
      place.answer().complete(false);
    } else {
      pausesQueue |= waiter.pausesQueue();
      // Not the server's own words, which may quote another tenant's job.
      String why = label() + " is paused (" + standing.pause() + "); `waybill status` says why";
      place.answer().completeExceptionally(waiter.turnedBack(target, this, why));
    }
  }

  private void review(Place<?> place) {
    Waiter waiter = place.waiter();
    if (waiter != null && waiter.isOutOfPatience(place.nanos())) {
      sendBack(place, "it was still waiting for " + label());
    } else if (waiter != null && (callee.allowance().maxConcurrent() > 0 || holdsSome)) {
      waiter.attempt().replies().noteWaitForPlace();
    }
  }

  private long rest(boolean allAnswered) {
    long rest = Durations.LONGEST.toMillis();
    if (users.get() > 0) {
      // A call that is out has a deadline, which depends on how slow others have been.
      rest = STALE_MILLIS;
    }
    if (standing.isRefusing() && callee.takesProbes()) {
      rest = Math.min(rest, Math.max(standing.untilMillis(), LOOK_MILLIS));
    }
    if (pausesQueue) {
      rest = LOOK_MILLIS;
    }
    if (!wanted.isEmpty()) {
      boolean limited = standing.pause() != null && !standing.isPaused();
      long untilTurn = Math.max(standing.turnMillis(), limited ? standing.untilMillis() : 0);
      rest =
          untilTurn > 0
              ? Math.min(Math.max(untilTurn, SHORTEST_REST_MILLIS), LOOK_MILLIS)
              : allAnswered ? 0 : poll(grantedNanos);
    }
    return Math.min(rest, questions.first().map(oldest -> poll(oldest.nanos())).orElse(rest));
  }

  /** For what only another worker's call can bring. The longer the wait, the less the hurry. */
  private static long poll(long sinceNanos) {
    return Math.min(Math.max(millisSince(sinceNanos) / 20, POLL_MILLIS), LOOK_MILLIS);
  }

  private Optional<Probe> neededProbe() {
    if (!callee.takesProbes() || standing.untilMillis() > 0) {
      return Optional.empty();
    } else if (standing.isRefusing()) {
      return Optional.of(new Probe(standing.path(), standing.queue()));
    }
    return questions
        .first()
        .filter(oldest -> millisSince(oldest.nanos()) >= forARealCall(oldest))
        .map(oldest -> oldest.item().probe());
  }

  private long forARealCall(Place<?> question) {
    boolean oneIsOut =
        grantedNanos - question.nanos() > 0 && users.get() > questions.open().count();
    return oneIsOut ? FOR_A_REPLY_MILLIS : FOR_A_CALL_MILLIS;
  }

  private Stream<Place<?>> everyone() {
    return Stream.concat(wanted.open(), questions.open());
  }

  private static void sendBack(Place<?> place, String why) {
    place.answer().completeExceptionally(new SentBack(why));
  }

  private String label() {
    return callee.label()
        + (target.model().isEmpty() ? "" : " (" + Texts.oneLine(target.model()) + ")");
  }

  private static long millisSince(long nanos) {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanos);
  }
}
