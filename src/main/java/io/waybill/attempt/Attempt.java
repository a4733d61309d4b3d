package io.waybill.attempt;

import io.opentelemetry.context.Scope;
import io.waybill.api.PermanentFailure;
import io.waybill.job.Claim;
import io.waybill.runtime.text.Texts;
import io.waybill.trace.JobSpan;
import io.waybill.trace.Tracing;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** One run of the user's route under a claim, as the steps of that route see it. */
public final class Attempt {
  /** The exchange property that holds it. */
  public static final String PROPERTY = "CamelWaybillRunningAttempt";

  /** The exchange property that holds the transaction of {@code onCommit}. */
  public static final String TRANSACTION = "CamelWaybillTransaction";

  /** Whatever lets the jobs of the attempt's queue start. */
  public interface Starts {
    /** Whether the queue is being paused or stopped, and is waiting for its jobs to end. */
    boolean isLeaving();

    /**
     * As {@link #isLeaving}, but false for the first seconds of a stop. Most waits end by then, and
     * a job that is sent back repeats its steps.
     */
    boolean wantsWaitsEnded();

    /** How long a step can wait without putting the delivery at risk. */
    Duration longestWait();

    /**
     * This worker takes none of the queue's jobs for as long as {@code trouble} gives one of its
     * own, such as a step that it lacks. It is asked often, and must not block.
     */
    void stopWhile(Supplier<Optional<String>> trouble);
  }

  private static final CompletableFuture<Optional<RuntimeException>> NO_EXCUSE =
      CompletableFuture.completedFuture(Optional.empty());

  private final Claim claim;
  private final Starts starts;
  private final JobSpan span;
  private final Clock clock = new Clock();
  private final ReplyShare replies = new ReplyShare(clock);
  private final SendBackScope scope = new SendBackScope(null);
  private final NamedSteps steps = new NamedSteps();
  private volatile boolean closed;
  private volatile boolean cutShort;
  private volatile boolean hasReply;
  private volatile boolean waitIsOver;
  private volatile boolean failuresForgotten;
  private volatile @Nullable Runnable interruptOthers;
  private CompletableFuture<Optional<RuntimeException>> excuse = NO_EXCUSE;

  public Attempt(Claim claim, Starts starts, JobSpan span) {
    this.claim = claim;
    this.starts = starts;
    this.span = span;
  }

  /** Whether {@code exchange} belongs to a job. */
  public static boolean runs(@Nullable Exchange exchange) {
    return exchange != null && exchange.getProperty(PROPERTY) != null;
  }

  /** The attempt that {@code exchange} belongs to, for a step of {@code scheme} that needs one. */
  public static Attempt of(Exchange exchange, String scheme) {
    if (!(exchange.getProperty(PROPERTY) instanceof Attempt attempt)) {
      throw new PermanentFailure(
          scheme
              + ": works for a job, so it needs the exchange of a route that starts with from(\"waybill:QUEUE\")");
    } else if (exchange.getProperty(TRANSACTION) != null) {
      // Permanent, because each retry would run the main route and then fail here again.
      throw new PermanentFailure(
          scheme
              + ": cannot stand inside onCommit, which is repeated through an outage; move it to the main route");
    }
    return attempt;
  }

  /**
   * Makes the thread's span that of a step which may belong to a job, until the scope is closed.
   */
  public static Scope enter(Exchange exchange, Tracing tracing) {
    return exchange.getProperty(PROPERTY) instanceof Attempt attempt
        ? attempt.span.enterStep()
        : tracing.enter(exchange);
  }

  public Claim claim() {
    return claim;
  }

  public Starts starts() {
    return starts;
  }

  public JobSpan span() {
    return span;
  }

  public Clock clock() {
    return clock;
  }

  public NamedSteps steps() {
    return steps;
  }

  public ReplyShare replies() {
    return replies;
  }

  /** Holds the reason, once a step has sent the job back. That is then how the attempt ends. */
  public SendBackScope scope() {
    return scope;
  }

  /** Whether the route has ended or been sent back, so that no branch of it may start a call. */
  public boolean isOver() {
    return closed || scope.sentBack() != null;
  }

  /** Whether its calls have been ended for it. */
  public boolean isAborted() {
    return clock.isAborted();
  }

  /** Whether a timeout or a forced stop has ended it. */
  public boolean isCutShort() {
    return cutShort;
  }

  /** The failed attempts before this one that count against {@code maxAttempts}. */
  public int failures() {
    return failuresForgotten ? 0 : claim.failures();
  }

  /** The step that failed the earlier attempts has now ended, so they no longer count. */
  public void forgetFailures() {
    failuresForgotten = true;
  }

  /** Whether a model or a service has answered any of its calls. */
  public boolean hasReply() {
    return hasReply;
  }

  public void noteReply(UUID callId) {
    hasReply = true;
    Claim.Waited last = claim.waited();
    if (last != null && last.call().equals(callId)) {
      waitIsOver = true;
    }
  }

  /** The wait for a call that the job has come from, until that call gets its reply. */
  public Claim.@Nullable Waited waited() {
    return waitIsOver ? null : claim.waited();
  }

  /**
   * For a call that is about to be sent. If the attempt times out, its outcome is held until the
   * caller completes this future. Empty leaves the timeout as it is. An exception means that the
   * target was at fault, and the attempt ends with that instead.
   */
  public synchronized CompletableFuture<Optional<RuntimeException>> mayExcuseTimeout() {
    CompletableFuture<Optional<RuntimeException>> own = new CompletableFuture<>();
    excuse = excuse.thenCombine(own, (earlier, later) -> earlier.or(() -> later));
    return own;
  }

  synchronized CompletableFuture<Optional<RuntimeException>> timeoutExcuse() {
    return excuse;
  }

  /** On the job's own thread, before its route. */
  public void begin() throws Exception {
    long start = System.nanoTime();
    replies.begin(
        claim.seq(),
        () -> starts.isLeaving() || System.nanoTime() - start > starts.longestWait().toNanos());
  }

  /** Makes {@code exchange} the job's own. */
  public void runOn(Exchange exchange) {
    exchange.setProperty(PROPERTY, this);
    exchange.setProperty(SendBackScope.PROPERTY, scope);
  }

  /** No costly step starts from now on. */
  public void close() {
    // First, since a waiting branch is now sent back, and that must not hide how the route ended.
    scope.close();
    closed = true;
  }

  /**
   * For steps on threads other than the job's own, which a timeout or a forced stop must end too.
   */
  public void whenCutShort(Runnable interruptOthers) {
    this.interruptOthers = interruptOthers;
  }

  /** Before its thread is interrupted, so that a call which that ends can tell why. */
  void noteCutShort() {
    cutShort = true;
    Runnable others = interruptOthers;
    if (others != null) {
      others.run();
    }
  }

  /** The attempt's outcome is committed or given up. */
  public void end() {
    abort();
    replies.end();
  }

  void abort() {
    close();
    clock.abort();
  }

  /** The start of a log line. */
  @Override
  public String toString() {
    return "queue="
        + claim.queue()
        + " job="
        + Texts.oneLine(claim.id())
        + " attempt="
        + claim.attempt();
  }
}
