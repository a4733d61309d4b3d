package io.waybill.call.model;

import io.waybill.api.PermanentFailure;
import io.waybill.api.RetryLater;
import io.waybill.attempt.Attempt;
import io.waybill.call.model.ModelCall.Shared;
import io.waybill.ledger.models.Calls;
import io.waybill.ledger.models.Calls.Call;
import io.waybill.ledger.models.Calls.Turn;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.Texts;
import java.net.http.HttpRequest;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One named model in one process, and the order of a call: wait, record, send, record, answer. */
final class Model {
  private static final Logger LOG = LoggerFactory.getLogger(Model.class);

  /** Settings are read once, so nothing opens this but a restart. */
  private static final Attempt.Gate UNSET = () -> Attempt.Passage.SHUT;

  /** A call that may go better another time. */
  static final class CallFailed extends RuntimeException {
    private static final long serialVersionUID = 1L;

    CallFailed(String message) {
      super(message);
    }
  }

  private final ModelSettings settings;
  private final Set<String> warnedQueues = ConcurrentHashMap.newKeySet();
  private final long createdNanos = System.nanoTime();
  private @Nullable Shared shared;

  Model(ModelSettings settings) {
    this.settings = settings;
  }

  ModelSettings settings() {
    return settings;
  }

  /** The route's new body. Only the time that the server takes counts against the job's timeout. */
  @Nullable Object call(Attempt attempt, Request request) throws Exception {
    Optional<String> missing = settings.missing(request);
    if (missing.isPresent()) {
      throw unset(attempt, missing.get());
    }
    Shared open = shared(attempt);
    HttpRequest http = open.server().prepare(request);
    long sinceNanos = System.nanoTime();
    attempt.stopClock();
    try {
      while (true) {
        Call call = open.meter().estimate(attempt.claim(), request);
        Turn turn = open.limiter().await(attempt, call, sinceNanos);
        CallDecision decision = new ModelCall(open, attempt, request, call, turn).fly(http);
        String why = "model " + settings.name() + ": " + decision.detail();
        switch (decision.next()) {
          case RESULT -> {
            attempt.markPaid();
            return decision.result();
          }
          case FAIL -> throw new CallFailed(why);
          case DIE -> throw new PermanentFailure(why);
          case WAIT -> LOG.debug("{}", Texts.oneLine(why));
        }
      }
    } finally {
      attempt.startClock();
    }
  }

  synchronized void close() {
    if (shared != null) {
      shared.limiter().close();
      shared.server().close();
    }
  }

  private synchronized Shared shared(Attempt attempt) {
    if (shared == null) {
      Calls calls = calls(attempt);
      shared =
          new Shared(
              calls,
              new CallLimiter(settings.name(), calls, createdNanos),
              new Server(Objects.requireNonNull(settings.url()), settings.key()),
              new Meter(settings.prices(), settings.allowance().tokenGap()),
              new Streaks());
    }
    return shared;
  }

  private Calls calls(Attempt attempt) {
    return new Calls(attempt.ledger(), attempt.worker(), settings.name(), settings.allowance());
  }

  private RetryLater unset(Attempt attempt, String advice) {
    attempt.starts().limitBy(UNSET);
    String why = "model " + settings.name() + " is not set up: " + advice;
    String queue = attempt.claim().queue();
    if (warnedQueues.add(queue)) {
      LOG.warn("queue={} waits, because {}", queue, why);
      try {
        calls(attempt).reportUnset(queue, advice);
      } catch (ServerFailure e) {
        LOG.debug("Only the jobs' errors will say so: {}", e.getMessage());
      }
    }
    return new RetryLater(Duration.ZERO, why);
  }
}
