package io.waybill.http;

import io.waybill.job.JobState;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Listings.Order;
import io.waybill.ledger.reports.QueueStats.QueueStatus;
import io.waybill.ops.Operations;
import io.waybill.ops.inspect.JobDetail;
import io.waybill.ops.inspect.Overview;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.stream.LongStream;

/** The calls that read. Those that span queues show only the token's own. */
final class Reads {
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);
  private static final int MOST_WAITERS = 10_000;
  private static final int USUAL_PAGE = 100;

  private record Queues(Instant asOf, List<QueueStatus> queues) {}

  private final Operations operations;
  private final Executor readers;
  private final Executor largeReaders;

  Reads(Operations operations, Executor readers, Executor largeReaders) {
    this.operations = operations;
    this.readers = readers;
    this.largeReaders = largeReaders;
  }

  CompletableFuture<Reply> job(Call call) {
    Duration wait = Durations.parse("wait", call.parameter("wait").orElse("0"));
    if (wait.compareTo(LONGEST_WAIT) > 0) {
      throw new BadInput("wait is " + Durations.format(wait) + "; the limit is 5m");
    }
    return show(
        call,
        job ->
            wait.isZero() || job.summary().state().isFinished()
                ? reply(job)
                : await(call, job.summary().seq(), wait));
  }

  private CompletableFuture<Reply> await(Call call, long seq, Duration wait) {
    if (operations.poller().waiting() >= MOST_WAITERS) {
      throw new Problem(503, "10,000 requests are waiting on this worker already");
    }
    call.room().release();
    var waiter =
        operations.poller().whenFinished(new JobSet(call.queue().name(), LongStream.of(seq)), wait);
    var unused = call.gone().thenRun(() -> waiter.completeExceptionally(Problem.clientLeft()));
    return waiter.thenComposeAsync(
        finished -> {
          call.checkWorthwhile().run();
          call.bearer().checkAgain();
          return show(call, Reads::reply);
        },
        readers);
  }

  /** A few of the largest jobs at once would take the heap from the ones that are running. */
  private CompletableFuture<Reply> show(
      Call call, Function<JobDetail, CompletableFuture<Reply>> then) {
    String queue = call.queue().name();
    long size = operations.size(queue, call.id());
    if (size <= Room.SMALL_BYTES) {
      return then.apply(operations.show(queue, call.id()));
    }
    return call.room()
        .await(size)
        .thenComposeAsync(
            granted -> {
              call.checkWorthwhile().run();
              return then.apply(operations.show(queue, call.id()));
            },
            largeReaders);
  }

  private static CompletableFuture<Reply> reply(JobDetail job) {
    return CompletableFuture.completedFuture(Reply.ok(job));
  }

  Reply jobs(Call call) {
    String queue = call.queue().name();
    JobState state =
        call.parameter("state")
            .map(word -> choice("state", word, List.of(JobState.values())))
            .orElse(null);
    long after = call.parameter("after").map(text -> number("after", text)).orElse(0L);
    long asked =
        call.parameter("limit").map(text -> number("limit", text)).orElse((long) USUAL_PAGE);
    int limit = (int) Math.min(asked, Listings.MAX_PAGE + 1L);
    Order order =
        choice("order", call.parameter("order").orElse("oldest"), List.of(Order.values()));
    return Reply.ok(operations.list(queue, state, order, after, limit));
  }

  Reply causes(Call call) {
    return Reply.ok(operations.overview().causes(call.queue()));
  }

  Reply queues(Call call) {
    Overview.Picture picture = operations.overview().picture().within(call.bearer()::reaches);
    return Reply.ok(
        new Queues(picture.asOf(), picture.queues().stream().map(Overview.Queue::status).toList()));
  }

  Reply overview(Call call) {
    return Reply.ok(operations.overview().picture().within(call.bearer()::reaches));
  }

  Reply search(Call call) {
    String prefix =
        call.parameter("id").orElseThrow(() -> new BadInput("give an id, or its start, as ?id="));
    return Reply.ok(Map.of("items", operations.search(prefix, call.bearer()::reaches)));
  }

  private static long number(String name, String text) {
    if (!text.matches("\\d{1,18}")) {
      throw new BadInput(name + " is '" + Texts.oneLine(text) + "'; write a whole number");
    }
    return Long.parseLong(text);
  }

  private static <T> T choice(String name, String word, List<T> choices) {
    return choices.stream()
        .filter(choice -> choice.toString().equalsIgnoreCase(word))
        .findFirst()
        .orElseThrow(
            () -> new BadInput(name + " is '" + Texts.oneLine(word) + "'; choose from " + choices));
  }
}
