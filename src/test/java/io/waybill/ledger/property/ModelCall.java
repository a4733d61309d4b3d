package io.waybill.ledger.property;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One call in the model, direct or batched. A probe has no request. */
final class ModelCall {
  static final String IN_FLIGHT = "in flight";

  /** Not in {@code waybill.calls} yet, but counted against the budgets. */
  static final String HELD = "held";

  static final String BATCHED = "batched";

  /** Calls are numbered in the order of their starts. */
  final int number;

  final ModelAttempt attempt;
  final @Nullable String request;
  final int startedAt;

  /** Its {@code batch=}, or 0. */
  final int length;

  String outcome;
  @Nullable Integer cost;
  int deadline;

  /** It went out under a budget, with no reply to estimate from. */
  boolean isGuess;

  ModelCall(int number, ModelAttempt attempt, @Nullable String request, int startedAt, int length) {
    this.number = number;
    this.attempt = attempt;
    this.request = request;
    this.startedAt = startedAt;
    this.length = length;
    outcome = length == 0 ? IN_FLIGHT : HELD;
  }

  boolean isOf(ModelJob job) {
    return request != null && attempt.job.equals(job);
  }

  /** Whether it is a call of that step, in that stage of the job. */
  boolean asks(ModelJob job, int stage, String its) {
    return isOf(job) && attempt.stage == stage && its.equals(request);
  }

  int counted() {
    return Objects.requireNonNullElse(cost, CallStep.ESTIMATE / (length == 0 ? 1 : 2));
  }

  void end(String how, @Nullable Integer paid) {
    outcome = how;
    cost = paid;
  }

  /** Of two replies to one request, the first stands. */
  void save(String reply) {
    if (attempt.job.keeps(attempt.stage)) {
      attempt.job.checkpoints.putIfAbsent(request, reply);
    }
  }

  /** Its request as it is stored. */
  String body() {
    return Seen.request(attempt.job.name, attempt.number, request);
  }
}
