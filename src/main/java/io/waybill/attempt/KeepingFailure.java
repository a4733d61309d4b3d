package io.waybill.attempt;

import org.apache.camel.AggregationStrategy;
import org.apache.camel.Exchange;
import org.apache.camel.Service;
import org.apache.camel.support.service.ServiceHelper;
import org.jspecify.annotations.Nullable;

/** A user's strategy, whose outcome for a job is the first branch that it leaves failed. */
record KeepingFailure(AggregationStrategy users) implements AggregationStrategy, Service {
  @Override
  public @Nullable Exchange aggregate(@Nullable Exchange sofar, Exchange branch) {
    return users.aggregate(sofar, branch);
  }

  @Override
  public @Nullable Exchange aggregate(@Nullable Exchange sofar, Exchange branch, Exchange input) {
    if (hasFailed(sofar, input)) {
      return sofar;
    }
    try {
      Exchange both = users.aggregate(sofar, branch, input);
      return hasFailed(branch, input) ? branch : both;
    } catch (RuntimeException e) {
      // The strategy has met the branch's input where it expected an answer.
      if (hasFailed(branch, input)) {
        return branch;
      }
      throw e;
    }
  }

  @Override
  public void onCompletion(@Nullable Exchange outcome, Exchange input) {
    if (!hasFailed(outcome, input)) {
      users.onCompletion(outcome, input);
    }
  }

  @Override
  public void timeout(@Nullable Exchange sofar, int index, int total, long timeout) {
    users.timeout(sofar, index, total, timeout);
  }

  @Override
  public void start() {
    ServiceHelper.startService(users);
  }

  @Override
  public void stop() {
    ServiceHelper.stopService(users);
  }

  private static boolean hasFailed(@Nullable Exchange exchange, Exchange input) {
    return exchange != null && Attempt.runs(input) && Failures.of(exchange).isPresent();
  }
}
