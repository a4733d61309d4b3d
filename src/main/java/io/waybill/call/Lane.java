package io.waybill.call;

import io.waybill.api.RetryLater;
import io.waybill.attempt.Attempt;
import io.waybill.attempt.Attempt.Admits;
import io.waybill.job.Pace;
import io.waybill.ledger.models.Calls;
import io.waybill.ledger.models.Calls.Begun;
import io.waybill.ledger.models.Calls.Call;
import io.waybill.ledger.models.Calls.Standing;
import io.waybill.ledger.models.Calls.Turn;
import io.waybill.ledger.models.Target;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Where this worker's calls to one target wait: for their turn, or to hear whether other calls get
 * through. One statement asks the ledger for all of them. A short wait is sat out here; for a pause
 * the job goes back.
 */
final class Lane implements Attempt.Pause {
  private static final Logger LOG = LoggerFactory.getLogger(Lane.class);
  private static final long LOOK_MILLIS = 250;

  /** For what only another worker's call can bring. */
  private static final long POLL_MILLIS = 40;

  private static final long SHORTEST_REST_MILLIS = 5;
  private static final long STALE_MILLIS = 1000;
  private static final int MOST_ASKED = 1000;

  /**
   * How long a refusal waits for a real call to answer it, if one has gone out since and if not.
   */
  private static final long FOR_A_REPLY_MILLIS = 2000;

  private static final long FOR_A_CALL_MILLIS = 100;

  /** A probe to send: to that path, and on record under that queue. */
  record Probe(String path, String queue) {}

  /** A probe has no waiter. */
  private record Wanted(
      @Nullable Waiter waiter, Call call, long nanos, CompletableFuture<Boolean> go) {}

  /** Whether a call that starts after the ledger's time {@code after} gets through. */
  private record Question(
      @Nullable Waiter waiter,
      long after,
      Probe probe,
      long nanos,
      CompletableFuture<Boolean> yes) {}

  final Callee callee;
  final Target target;
  final Calls calls;

  /** The steps and probes that are using it. */
  final AtomicInteger users = new AtomicInteger();

  final AtomicBoolean probing = new AtomicBoolean();
  private final Runnable wakeLimiter;
  private final Deque<Wanted> wanted = new ConcurrentLinkedDeque<>();
  private final Deque<Question> questions = new ConcurrentLinkedDeque<>();
  private volatile Standing standing = Standing.UNKNOWN;
  private volatile boolean woken;
  private boolean pausesQueue;
  private int mostAsked = Pace.FIRST_CALLS;
  private long askedNanos = System.nanoTime() - TimeUnit.DAYS.toNanos(1);
  private long grantedNanos = askedNanos;
  private long reviewedNanos = askedNanos;
  private long dueNanos = askedNanos;

  Lane(Callee callee, Target target, Calls calls, Runnable wakeLimiter) {
    this.callee = callee;
    this.target = target;
    this.calls = calls;
    this.wakeLimiter = wakeLimiter;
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
    Wanted turn = new Wanted(waiter, call, System.nanoTime(), new CompletableFuture<>());
    if (first) {
      wanted.addFirst(turn);
    } else {
      wanted.addLast(turn);
    }
    if (turn.equals(wanted.peekFirst())) {
      wake();
    }
    try {
      return await(turn.go());
    } catch (InterruptedException e) {
      if (!turn.go().isCompletedExceptionally()) {
        calls.takeBack(call);
      }
      throw e;
    }
  }

  /** Completes once a later call has got through, or with {@link RetryLater} if none does. */
  CompletableFuture<Boolean> ask(@Nullable Waiter waiter, long after, Probe probe) {
    Question question =
        new Question(waiter, after, probe, System.nanoTime(), new CompletableFuture<>());
    questions.add(question);
    wake();
    return question.yes();
  }

  static boolean await(CompletableFuture<Boolean> answer) throws InterruptedException {
    try {
      return answer.get();
    } catch (ExecutionException e) {
      throw (RuntimeException) e.getCause();
    } catch (InterruptedException e) {
      answer.cancel(false);
      throw e;
    }
  }

  /** A call has ended, which may have made room, answered a question or ended a pause. */
  void ended() {
    if (!wanted.isEmpty() || !questions.isEmpty() || standing.isPaused()) {
      wake();
    }
  }

  void wake() {
    woken = true;
    wakeLimiter.run();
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
      sendBackImpatient();
    }
    // The pace is worked out here, so it must be recent.
    boolean stale = millisSince(askedNanos) > STALE_MILLIS && !callee.allowance().hasRate();
    double ramp = ramps() ? standing.pace().rampGap() : 0;
    int most = stale ? 0 : ramps() && ramp == 0 ? Pace.FIRST_CALLS : mostAsked;
    List<Wanted> asked = wanted.stream().filter(each -> !each.go().isDone()).limit(most).toList();
    Pace pace = callee.allowance().hasRate() ? Pace.UNKNOWN : standing.pace();
    Begun begun =
        calls.begin(
            asked.stream().map(Wanted::call).toList(),
            Math.max(ramp, pace.requestGap()),
            pace.tokenGap());
    askedNanos = System.nanoTime();
    note(begun.standing());
    for (int i = 0; i < begun.turns().size(); i++) {
      answer(asked.get(i), begun.turns().get(i));
    }
    mostAsked = Math.min(Math.max(Pace.FIRST_CALLS, 2 * begun.turns().size()), MOST_ASKED);
    answerTheRest();
    dueNanos =
        askedNanos + TimeUnit.MILLISECONDS.toNanos(rest(begun.turns().size() == asked.size()));
    return neededProbe();
  }

  /** Ends every wait with {@code failure}. */
  void fail(RuntimeException failure) {
    wanted.forEach(each -> each.go().completeExceptionally(failure));
    questions.forEach(each -> each.yes().completeExceptionally(failure));
    dueNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(LOOK_MILLIS);
  }

  /**
   * A model with no set rate may have a low one, and any server may just have shown that it has.
   */
  private boolean ramps() {
    Pace pace = standing.pace();
    return (callee.takesProbes() && !callee.allowance().hasRate())
        || (pace.limited() && pace.secondsSince() < 120);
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

  private void answer(Wanted each, Turn turn) {
    if (turn == Turn.FENCED) {
      each.go()
          .completeExceptionally(
              new RetryLater(
                  Duration.ZERO,
                  "the job was cancelled, or its claim had lapsed; no call was made"));
    } else if (!each.go().complete(turn == Turn.GO)) {
      calls.takeBack(each.call());
    } else if (each.waiter() != null) {
      grantedNanos = askedNanos;
    }
  }

  private void answerTheRest() {
    for (Question question : questions) {
      if (standing.throughAt() > question.after()) {
        question.yes().complete(true);
      } else if (standing.isPaused()) {
        turnBack(question.waiter(), question.yes());
      }
    }
    if (standing.isPaused() && !standing.trialDue()) {
      wanted.stream()
          .filter(each -> each.waiter() != null || !standing.isRefusing())
          .forEach(each -> turnBack(each.waiter(), each.go()));
    }
    questions.removeIf(each -> each.yes().isDone());
    for (Wanted head; (head = wanted.peekFirst()) != null && head.go().isDone(); ) {
      wanted.removeFirstOccurrence(head);
    }
  }

  private void turnBack(@Nullable Waiter waiter, CompletableFuture<Boolean> answer) {
    if (waiter == null) {
      answer.complete(false);
    } else if (!answer.isDone()) {
      pausesQueue |= waiter.pausesQueue();
      answer.completeExceptionally(
          waiter.turnedBack(target, this, label() + " is paused: " + standing.reason()));
    }
  }

  private void sendBackImpatient() {
    reviewedNanos = System.nanoTime();
    wanted.forEach(each -> review(each.waiter(), each.nanos(), each.go()));
    questions.forEach(each -> review(each.waiter(), each.nanos(), each.yes()));
    wanted.removeIf(each -> each.go().isDone());
  }

  private void review(@Nullable Waiter waiter, long nanos, CompletableFuture<Boolean> answer) {
    if (waiter != null && waiter.isOutOfPatience(nanos)) {
      answer.completeExceptionally(
          new RetryLater(Duration.ZERO, "it was still waiting for " + label()));
    } else if (waiter != null && callee.allowance().maxConcurrent() > 0) {
      waiter.attempt().replies().makeWay();
    }
  }

  private long rest(boolean allAnswered) {
    long untilTurn =
        Math.max(standing.turnMillis(), standing.pause() == null ? 0 : standing.untilMillis());
    if (!wanted.isEmpty() && (untilTurn == 0 || standing.isPaused())) {
      return allAnswered ? 0 : POLL_MILLIS;
    } else if (!wanted.isEmpty()) {
      return Math.min(
          Math.max(untilTurn, SHORTEST_REST_MILLIS),
          questions.isEmpty() ? LOOK_MILLIS : POLL_MILLIS);
    } else if (!questions.isEmpty()) {
      return POLL_MILLIS;
    } else if (pausesQueue) {
      return LOOK_MILLIS;
    } else if (standing.isRefusing() && callee.takesProbes()) {
      return Math.max(standing.untilMillis(), LOOK_MILLIS);
    }
    // A call that is out has a deadline, which depends on how slow others have been.
    return users.get() > 0 ? STALE_MILLIS : Durations.LONGEST.toMillis();
  }

  private Optional<Probe> neededProbe() {
    if (!callee.takesProbes() || standing.untilMillis() > 0) {
      return Optional.empty();
    } else if (standing.isRefusing()) {
      return Optional.of(new Probe(standing.path(), standing.queue()));
    }
    return Optional.ofNullable(questions.peekFirst())
        .filter(
            oldest ->
                millisSince(oldest.nanos())
                    >= (grantedNanos - oldest.nanos() > 0 ? FOR_A_REPLY_MILLIS : FOR_A_CALL_MILLIS))
        .map(Question::probe);
  }

  private String label() {
    return callee.label()
        + (target.model().isEmpty() ? "" : " (" + Texts.oneLine(target.model()) + ")");
  }

  private static long millisSince(long nanos) {
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - nanos);
  }
}
