package io.waybill.attempt;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.job.Claim;
import io.waybill.job.retry.SentBack;
import io.waybill.trace.JobSpan;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

/** Here a task gets its thread only when the test runs it. */
class JobThreadsTest {
  private static final Duration HOUR = Duration.ofHours(1);

  private final List<Runnable> tasks = new ArrayList<>();
  private final JobThreads threads = new JobThreads(tasks::add);

  @Test
  void jobThatGetsNoThreadIsSentBackAndNeverRuns() {
    List<String> ran = new ArrayList<>();
    CompletableFuture<Boolean> outcome =
        threads.run(attempt(Duration.ZERO), HOUR, () -> ran.add("route"));

    threads.sweep();
    tasks.forEach(Runnable::run);

    assertThatThrownBy(outcome::join).hasCauseInstanceOf(SentBack.class);
    assertThat(ran).isEmpty();
    assertThat(threads.stuck()).isZero();
  }

  @Test
  void jobMayWaitAWhileForItsThreadAndACommitForAsLongAsItTakes() {
    CompletableFuture<String> job = threads.run(attempt(HOUR), HOUR, () -> "result");
    CompletableFuture<String> commit =
        threads.run(attempt(Duration.ZERO), HOUR, () -> "committed", tasks::add);

    threads.sweep();
    tasks.forEach(Runnable::run);

    assertThat(job).isCompletedWithValue("result");
    assertThat(commit).isCompletedWithValue("committed");
  }

  private static Attempt attempt(Duration longestWait) {
    Claim claim =
        new Claim("q", "a", 1, 1, 1, 0, 0, false, false, Claim.Owners.NONE, null, null, null);
    return new Attempt(claim, new Starts(longestWait), JobSpan.NONE);
  }

  private record Starts(Duration longestWait) implements Attempt.Starts {
    @Override
    public boolean isLeaving() {
      return false;
    }

    @Override
    public boolean wantsWaitsEnded() {
      return false;
    }

    @Override
    public void stopWhile(Supplier<Optional<String>> trouble) {}
  }
}
