package io.waybill.camel;

import io.waybill.attempt.Attempt;
import io.waybill.attempt.Failures;
import io.waybill.attempt.SendBackScope;
import org.apache.camel.AggregationStrategy;
import org.apache.camel.Exchange;
import org.apache.camel.Service;
import org.apache.camel.processor.aggregate.UseLatestAggregationStrategy;
import org.apache.camel.support.service.ServiceHelper;
import org.jspecify.annotations.Nullable;

/**
 * A user's strategy, whose outcome for a job is the first branch that it leaves failed.
 *
 * @param sequential whether a branch starts only when the one before it has been aggregated
 */
record KeepingFailure(AggregationStrategy users, boolean sequential)
    implements AggregationStrategy, Service {
  static boolean mayDrop(@Nullable AggregationStrategy strategy) {
    return strategy != null && strategy.getClass() != UseLatestAggregationStrategy.class;
  }

  @Override
  public @Nullable Exchange aggregate(@Nullable Exchange sofar, Exchange branch) {
    return users.aggregate(sofar, branch);
  }

  @Override
  public @Nullable Exchange aggregate(@Nullable Exchange sofar, Exchange branch, Exchange input) {
    SendBackScope scope = SendBackScope.of(input);
    if (sequential && scope != null) {
      // The next recipient of a list is an endpoint and no step, so nothing else would stop it.
      scope.throwIfSentBack();
    }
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

  private boolean hasFailed(@Nullable Exchange exchange, Exchange input) {
    return exchange != null
        && mayDrop(users)
        && Attempt.runs(input)
        && Failures.of(exchange).isPresent();
  }
}
