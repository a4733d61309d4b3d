package io.waybill.call;

import io.waybill.attempt.Attempt;
import io.waybill.attempt.checkpoint.Purchase;
import io.waybill.call.wire.Connections;
import io.waybill.job.Wait;
import io.waybill.job.retry.SentBack;
import io.waybill.ledger.calls.Pauses;
import io.waybill.ledger.calls.Target;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.ledger.db.Ledger;
import io.waybill.runtime.Threads;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.function.Supplier;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the outside calls of one Camel context's jobs, while its worker runs. */
public final class CallClient {
  private static final Logger LOG = LoggerFactory.getLogger(CallClient.class);

  /** A job with a fallback waits in the ledger for at most so many of its first model's probes. */
  private static final int PROBES_AWAY = 10;

  /** One of those whom a step can ask. */
  public record Choice(Callee callee, Request request) {}

  private static final Caller.Rank ONLY = new Caller.Rank(0, false, null, null);

  private interface Way {
    Value run(JobCall call) throws Exception;
  }

  private record Running(CallParts parts, CallLimiter limiters) {}

  private final Set<String> warned = ConcurrentHashMap.newKeySet();
  private @Nullable Supplier<Running> starter;
  private @Nullable Running running;
  private boolean expected;

  private CallClient() {}

  public static synchronized CallClient of(CamelContext context) {
    CallClient client = context.getCamelContextExtension().getContextPlugin(CallClient.class);
    if (client == null) {
      client = new CallClient();
      context.getCamelContextExtension().addContextPlugin(CallClient.class, client);
    }
    return client;
  }

  /** A worker whose routes call nothing gets no thread and no client. */
  public synchronized void start(Ledger ledger, long worker, Duration patience) {
    starter =
        () -> {
          CallParts parts =
              new CallParts(
                  ledger,
                  worker,
                  new Pauses(ledger),
                  new Connections(System.getenv()),
                  Executors.newCachedThreadPool(Threads.named("probe")),
                  patience);
          return new Running(parts, new CallLimiter(parts));
        };
    if (expected) {
      running();
    }
  }

  public synchronized void stop() {
    if (running != null) {
      running.limiters().stop();
      running.parts().threads().shutdownNow();
      running.parts().connections().close();
    }
    running = null;
    starter = null;
    expected = false;
  }

  /** A route has a step that calls, so a mistake in the settings for proxies fails the start. */
  public synchronized void expectCalls() {
    expected = true;
    if (starter != null) {
      running();
    }
  }

  /** Gets a good reply to {@code request}, or throws what should become of the job. */
  public Value call(Attempt attempt, Callee callee, Request request, Purchase purchase)
      throws Exception {
    return call(attempt, new Choice(callee, request), ONLY, purchase, JobCall::run);
  }

  /** The same for a call that may wait for a batch. If it does, it throws {@code Batched}. */
  public Value call(Attempt attempt, Choice choice, BatchedCall batched, Purchase purchase)
      throws Exception {
    return call(attempt, choice, ONLY, purchase, batched::run);
  }

  /**
   * The same, from the first of {@code choices} that can be called within {@code fallbackAfter}.
   */
  public Value call(
      Attempt attempt, List<Supplier<Choice>> choices, Duration fallbackAfter, Purchase purchase)
      throws Exception {
    Choice first = choices.get(0).get();
    if (choices.size() == 1) {
      return call(attempt, first.callee(), first.request(), purchase);
    }
    return new Fallback(
            () -> attempt.isOver() || attempt.starts().wantsWaitsEnded(),
            first.callee().allowance().probe().multipliedBy(PROBES_AWAY),
            rank ->
                call(
                    attempt,
                    rank.index() == 0 ? first : choices.get(rank.index()).get(),
                    rank,
                    purchase,
                    JobCall::run))
        .run(choices.size(), fallbackAfter);
  }

  private Value call(Attempt attempt, Choice choice, Caller.Rank rank, Purchase purchase, Way way)
      throws Exception {
    Callee callee = choice.callee();
    Request request = choice.request();
    Running now = running();
    Caller caller = new Caller(attempt, purchase.callId(), now.parts().patience(), rank);
    Optional<String> missing = callee.missing(request.model());
    if (missing.isPresent()) {
      Target target = new Target(callee.name(), request.model());
      String why = callee.label() + " is not set up: " + missing.get();
      if (caller.isOverdue()) {
        throw caller.outOfPatience(why);
      } else if (warned.add(attempt.claim().queue() + " " + callee.name())) {
        LOG.warn(
            "queue={} has jobs that {}, because {}",
            attempt.claim().queue(),
            rank.hasNext() ? "fall back" : "wait",
            Texts.oneLine(why));
      }
      now.parts().pauses().unset(target, attempt.claim().queue(), missing.get());
      throw caller.waitFor(Wait.Kind.PAUSE, target.key(), why);
    }
    Prober prober = now.limiters().enter(callee, request.model());
    try {
      return attempt
          .clock()
          .waiting(() -> way.run(new JobCall(now.parts(), prober, caller, request, purchase)));
    } finally {
      prober.limiter.users.decrementAndGet();
    }
  }

  private synchronized Running running() {
    if (starter == null) {
      throw new SentBack("the worker stopped first");
    } else if (running == null) {
      running = starter.get();
    }
    return running;
  }
}
