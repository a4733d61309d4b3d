package io.waybill.call;

import io.waybill.attempt.Attempt;
import io.waybill.attempt.checkpoint.Checkpoints.Purchase;
import io.waybill.call.wire.Connections;
import io.waybill.job.retry.SentBack;
import io.waybill.ledger.calls.Pauses;
import io.waybill.ledger.calls.Target;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.workers.LiveClaims;
import io.waybill.runtime.text.Texts;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes the outside calls of one Camel context's jobs, while its worker runs. */
public final class CallClient {
  private static final Logger LOG = LoggerFactory.getLogger(CallClient.class);

  /** Settings are read once, so nothing ends this but a restart. */
  private static final Attempt.Pause UNSET = () -> Attempt.Admits.NONE;

  private record Running(CallParts parts, CallLimiter limiters) {}

  private final Map<String, Callee> watched = new ConcurrentHashMap<>();
  private final Set<String> warned = ConcurrentHashMap.newKeySet();
  private @Nullable Supplier<Running> starter;
  private @Nullable Running running;

  private CallClient() {}

  public static synchronized CallClient of(CamelContext context) {
    CallClient client = context.getCamelContextExtension().getContextPlugin(CallClient.class);
    if (client == null) {
      client = new CallClient();
      context.getCamelContextExtension().addContextPlugin(CallClient.class, client);
    }
    return client;
  }

  /** Whether a step stands in a route as it is, where {@code toD} would make it of a job's data. */
  public static boolean isNamedByRoute(Endpoint step) {
    return step.getCamelContext().getEndpointRegistry().isStatic(step.getEndpointKey());
  }

  /** A worker whose routes call nothing gets no thread and no client. */
  public synchronized void start(Ledger ledger, long worker, LiveClaims claims) {
    starter =
        () -> {
          CallParts parts =
              new CallParts(ledger, worker, new Pauses(ledger), new Connections(System.getenv()));
          return new Running(parts, new CallLimiter(parts, claims, watched));
        };
    if (!watched.isEmpty()) {
      running();
    }
  }

  public synchronized void stop() {
    if (running != null) {
      running.limiters().stop();
      running.parts().connections().close();
    }
    running = null;
    starter = null;
    watched.clear();
  }

  /**
   * A route names {@code callee}, so the end of its pauses is looked for even with no job waiting.
   */
  public synchronized void watch(Callee callee) {
    watched.put(callee.name(), callee);
    if (starter != null) {
      running();
    }
  }

  /**
   * Gets a good reply to {@code request}, or throws what should become of the job.
   *
   * @param pausesQueue whether the route chose the callee and model, and not the job
   */
  public Value call(
      Attempt attempt, Callee callee, Request request, Purchase purchase, boolean pausesQueue)
      throws Exception {
    Running now = running();
    Waiter waiter = new Waiter(attempt, pausesQueue, System.nanoTime());
    Optional<String> missing = callee.missing(request.model());
    if (missing.isPresent()) {
      Target target = new Target(callee.name(), request.model());
      String why = callee.label() + " is not set up: " + missing.get();
      if (warned.add(attempt.claim().queue() + " " + callee.name())) {
        LOG.warn(
            "queue={} has jobs that wait, because {}", attempt.claim().queue(), Texts.oneLine(why));
      }
      now.parts().pauses().unset(target, attempt.claim().queue(), missing.get());
      throw waiter.turnedBack(target, UNSET, why);
    }
    TargetLimiter limiter = now.limiters().enter(callee, request.model());
    try {
      return attempt
          .clock()
          .waiting(new JobCall(now.parts(), limiter, waiter, request, purchase)::run);
    } finally {
      limiter.users.decrementAndGet();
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
