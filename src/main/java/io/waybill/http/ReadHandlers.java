package io.waybill.http;

import io.waybill.job.JobState;
import io.waybill.ledger.reports.Groups.Group;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Listings.JobSummary;
import io.waybill.ledger.reports.Listings.Order;
import io.waybill.ledger.reports.QueueStats.QueueStatus;
import io.waybill.ledger.reports.Scope;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Reach;
import io.waybill.ops.causes.Deaths;
import io.waybill.ops.inspect.Overview;
import io.waybill.ops.inspect.ResultLines;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Choices;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The calls that read. Those that span queues or tenants show only the token's own. */
final class ReadHandlers {

  private static final int MOST_WAITERS = 10_000;
  private static final int USUAL_PAGE = 100;

  private record Queues(Instant asOf, List<QueueStatus> queues) {}

  private final Operations operations;
  private final Executor readers;
  private final Executor largeReaders;
  private final Executor tables;

  ReadHandlers(Operations operations, Executor readers, Executor largeReaders, Executor tables) {
    this.tables = tables;
    this.operations = operations;
    this.readers = readers;
    this.largeReaders = largeReaders;
  }

  CompletableFuture<HttpReply> job(ApiCall call) {
    return job(call, call.id());
  }

  /** The job once it has finished, or as it stands when the call's wait is over. */
  CompletableFuture<HttpReply> job(ApiCall call, String id) {
    JobSummary job = call.patience().isZero() ? null : operations.summary(call.queue().name(), id);
    return job == null || job.state().isFinished()
        ? show(call, id)
        : await(
            call, new JobSet(call.queue().name(), LongStream.of(job.seq())), () -> show(call, id));
  }

  HttpReply groups(ApiCall call) {
    return HttpReply.ok(
        operations
            .groups()
            .page(call.bearer().reach(), queueOrAll(call), after(call), limit(call)));
  }

  CompletableFuture<HttpReply> group(ApiCall call) {
    Supplier<Group> read =
        () -> operations.groups().named(call.bearer().reach(), call.queue().name(), call.name());
    Group group = read.get();
    return call.patience().isZero() || group.isFinished()
        ? reply(group)
        : await(
            call, new JobSet(new Scope(group.queue(), group.id(), null)), () -> reply(read.get()));
  }

  private CompletableFuture<HttpReply> await(
      ApiCall call, JobSet jobs, Supplier<CompletableFuture<HttpReply>> then) {
    if (operations.poller().waiting() >= MOST_WAITERS) {
      throw new Problem(503, "10,000 requests are waiting on this worker already");
    }
    call.memory().release();
    var waiter = operations.poller().whenFinished(jobs, call.patience());
    var unused = call.gone().thenRun(() -> waiter.completeExceptionally(Problem.clientLeft()));
    return waiter.thenComposeAsync(
        finished -> {
          call.checkWorthwhile().run();
          call.bearer().checkAgain();
          return then.get();
        },
        readers);
  }

  CompletableFuture<HttpReply> step(ApiCall call) {
    Reach reach = call.bearer().reach();
    if (!reach.seesSteps()) {
      throw new Problem(403, "a step's content takes the right to operate too");
    }
    String queue = call.queue().name();
    String id = call.parameter("id").orElseThrow(() -> new BadInput("give the job's id as ?id="));
    String step =
        call.parameter("step")
            .orElseThrow(() -> new BadInput("give the step's name or callId as ?step="));
    return withRoom(
        call,
        operations.jobs().stepSize(queue, id, step, reach),
        () -> operations.jobs().step(queue, id, step, reach));
  }

  private CompletableFuture<HttpReply> show(ApiCall call, String id) {
    String queue = call.queue().name();
    boolean content = !call.flag("brief");
    return withRoom(
        call,
        content ? operations.jobs().size(queue, id) : 0,
        () -> operations.jobs().show(queue, id, call.bearer().reach(), content));
  }

  /** A few of the largest jobs at once would take the heap from the ones that are running. */
  private CompletableFuture<HttpReply> withRoom(ApiCall call, long size, Supplier<Object> value) {
    Supplier<CompletableFuture<HttpReply>> read = () -> reply(value.get());
    if (size <= RequestMemory.SMALL_BYTES) {
      return read.get();
    }
    return call.memory()
        .await(size)
        .thenComposeAsync(
            granted -> {
              call.checkWorthwhile().run();
              return read.get();
            },
            largeReaders);
  }

  private static CompletableFuture<HttpReply> reply(Object value) {
    return CompletableFuture.completedFuture(HttpReply.ok(value));
  }

  HttpReply jobs(ApiCall call) {
    JobState state =
        call.parameter("state")
            .map(word -> Choices.parse("state", word, List.of(JobState.values())))
            .orElse(null);

    Order order =
        Choices.parse("order", call.parameter("order").orElse("oldest"), List.of(Order.values()));
    Scope scope = call.scope(operations);
    String cause = call.query().get("cause");
    String parent = call.query().get("parent");
    Reach reach = call.bearer().reach();
    if (parent != null) {
      if (cause != null || order != Order.OLDEST) {
        throw new BadInput("a parent's children are listed oldest first, and not by cause");
      }
      return HttpReply.ok(
          operations.jobs().listChildren(reach, scope, parent, state, after(call), limit(call)));
    } else if (cause == null) {
      return HttpReply.ok(
          operations.jobs().list(reach, scope, state, order, after(call), limit(call)));
    } else if (state != null && state != JobState.DEAD) {
      throw new BadInput("only dead jobs have a cause");
    }
    return HttpReply.ok(
        operations
            .jobs()
            .listDead(reach, scope, Deaths.of(cause, null), order, after(call), limit(call)));
  }

  CompletableFuture<HttpReply> results(ApiCall call) {
    ResultLines.Form form = ResultLines.Form.of(call.flag("all"), call.flag("batch"));
    String format =
        Choices.parse(
            "format",
            call.parameter("format").orElse("jsonl"),
            List.of("jsonl", "csv", "tsv", "xlsx"));
    if (format.equals("jsonl")) {
      return new ResultPages(operations, largeReaders, call, form).reply();
    } else if (form == ResultLines.Form.BATCH) {
      throw new BadInput("batch gives JSON Lines, and takes no other format");
    }
    return ResultTable.reply(operations, tables, largeReaders, call, form, format);
  }

  HttpReply causes(ApiCall call) {
    return HttpReply.ok(
        operations.overview().causes(call.bearer().reach(), call.scope(operations)));
  }

  HttpReply queues(ApiCall call) {
    Overview.Picture picture = operations.overview().picture(call.bearer().reach());
    return HttpReply.ok(
        new Queues(picture.asOf(), picture.queues().stream().map(Overview.Queue::status).toList()));
  }

  HttpReply overview(ApiCall call) {
    Reach reach = call.bearer().reach();
    return HttpReply.ok(
        call.pathQueue() == null
            ? operations.overview().picture(reach)
            : operations.overview().picture(reach, call.scope(operations)));
  }

  HttpReply tenants(ApiCall call) {

    return HttpReply.ok(
        Map.of("tenants", operations.overview().tenants(call.bearer().reach(), queueOrAll(call))));
  }

  /** It reads the tenant's calls of a month. */
  CompletableFuture<HttpReply> tenant(ApiCall call) {
    return CompletableFuture.supplyAsync(
        () -> {
          call.checkWorthwhile().run();
          return HttpReply.ok(operations.overview().tenant(call.bearer().reach(), call.name()));
        },
        largeReaders);
  }

  HttpReply signals(ApiCall call) {
    return HttpReply.ok(
        operations
            .jobs()
            .awaitedSignals(
                call.bearer().reach().only(queueOrAll(call)), after(call), limit(call)));
  }

  HttpReply search(ApiCall call) {
    String prefix =
        call.parameter("id").orElseThrow(() -> new BadInput("give an id, or its start, as ?id="));
    return HttpReply.ok(operations.jobs().search(prefix, call.bearer().reach()));
  }

  private static @Nullable String queueOrAll(ApiCall call) {
    return call.pathQueue() == null ? null : call.queue().name();
  }

  private static long after(ApiCall call) {
    return call.parameter("after").map(text -> number("after", text)).orElse(0L);
  }

  private static int limit(ApiCall call) {
    long asked =
        call.parameter("limit").map(text -> number("limit", text)).orElse((long) USUAL_PAGE);
    return (int) Math.min(asked, Listings.MAX_PAGE + 1L);
  }

  private static long number(String name, String text) {
    if (!text.matches("\\d{1,18}")) {
      throw new BadInput(name + " is '" + text + "'; write a whole number");
    }
    return Long.parseLong(text);
  }
}
