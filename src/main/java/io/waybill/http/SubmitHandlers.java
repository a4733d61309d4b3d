package io.waybill.http;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.waybill.dispatch.Submitter;
import io.waybill.job.JobState;
import io.waybill.job.Limits;
import io.waybill.job.Priority;
import io.waybill.job.submit.Due;
import io.waybill.job.submit.Input;
import io.waybill.job.submit.Membership;
import io.waybill.job.submit.NewJob;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Right;
import io.waybill.ops.submit.JobMaker;
import io.waybill.ops.submit.JobReader;
import io.waybill.ops.submit.Submitted;
import io.waybill.runtime.Progress;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The calls that submit jobs. */
final class SubmitHandlers {
  private static final int MOST_JOBS = 100_000;
  private static final Pattern JSON_LINES =
      Pattern.compile("(?i)application/(x-)?(ndjson|jsonl|json-?lines)\\s*(;.*)?");

  /** {@code trouble} says why a job that is due has not reached the broker. */
  private record One(
      String queue, String id, JobState state, boolean created, @Nullable String trouble) {}

  private record Many(@JsonUnwrapped Submitted submitted, List<String> ids) {}

  private final Operations operations;
  private final ReadHandlers reads;

  SubmitHandlers(Operations operations, ReadHandlers reads) {
    this.reads = reads;
    this.operations = operations;
  }

  CompletableFuture<HttpReply> put(ApiCall call) {
    if (call.patience().isZero()) {
      return CompletableFuture.completedFuture(one(call, call.id()));
    } else if (!call.bearer().has(Right.READ)) {
      throw new Problem(
          403, "wait gives the job's result, and this token does not have the right to read");
    }
    HttpReply submitted = one(call, call.id());
    String id = membership(call).id(call.id());
    call.body().discard();
    return reads
        .job(call, id)
        .thenApply(job -> new HttpReply(submitted.status(), submitted.headers(), job.body(), null));
  }

  HttpReply post(ApiCall call) {
    // The header's draft standard puts it in quotes; most clients do not.
    Optional<String> key =
        call.header("Idempotency-Key").map(raw -> Urls.utf8(raw).replaceFirst("^\"(.*)\"$", "$1"));
    if (JSON_LINES.matcher(call.header("Content-Type").orElse("")).matches()) {
      return many(call, key.orElse(null));
    } else if (call.parameter("idField").isPresent()) {
      throw new BadInput("idField is for JSON Lines; send Content-Type: application/x-ndjson");
    }
    return one(
        call,
        key.map(Limits::checkId)
            .map(membership(call)::scoped)
            .orElseGet(() -> UUID.randomUUID().toString()));
  }

  private HttpReply one(ApiCall call, String id) {
    String queue = call.queue().name();
    NewJob made = JobReader.one(id, call.body().bytes(), maker(call));
    Input input = new Input(TraceHeaders.attach(made, TraceHeaders.headers(call)), "the body");
    Submitter.One job = operations.submit(call.queue(), input, call.bearer());
    return HttpReply.json(
            job.created() ? 201 : 200,
            new One(queue, made.id(), job.state(), job.created(), job.trouble()))
        .with("Location", Urls.job(queue, made.id()));
  }

  private HttpReply many(ApiCall call, @Nullable String key) {
    JobMaker maker = key == null ? maker(call) : maker(call).numberedAfter(key);
    JobReader lines = new JobReader("body", call.body().stream(), maker);
    String headers = TraceHeaders.headers(call);
    List<String> ids = new ArrayList<>();
    // Read as they are stored: all at once, short lines take a hundred times their size.
    Iterator<Input> inputs =
        new Iterator<>() {
          @Override
          public boolean hasNext() {
            return lines.hasNext();
          }

          @Override
          public Input next() {
            if (ids.size() == MOST_JOBS) {
              throw new Problem(413, "the body holds more than the limit of 100,000 jobs");
            }
            Input line = lines.next();
            ids.add(line.job().id());
            return new Input(TraceHeaders.attach(line.job(), headers), line.origin());
          }
        };
    Submitted submitted =
        operations.submit(
            call.queue().name(), membership(call), inputs, call.bearer(), Progress.NONE);
    return HttpReply.json(submitted.stored() > 0 ? 201 : 200, new Many(submitted, ids));
  }

  private static JobMaker maker(ApiCall call) {
    if (call.query().containsKey("tenant") && call.parameter("tenantField").isPresent()) {
      throw new BadInput("give tenant or tenantField, but not both");
    }
    // An offset's + arrives as a space from a client that did not escape it.
    Due at =
        call.parameter("at")
            .map(time -> Due.parse("at", time.replaceFirst(" (\\d\\d:\\d\\d)$", "+$1")))
            .orElse(null);
    Duration ttl =
        call.parameter("ttl").map(text -> Durations.parsePositive("ttl", text)).orElse(null);
    return new JobMaker(call.queue().format(), call.parameter("idField").orElse(null), at, ttl)
        .tied(membership(call))
        .tenantFrom(
            call.parameter("tenantField")
                .filter(field -> call.bearer().tenant() == null)
                .orElse(null));
  }

  private static Membership membership(ApiCall call) {
    String then = call.parameter("then").orElse(null);
    Membership asked =
        Membership.of(
            call.group(),
            then,
            call.tenant(),
            Priority.parse("priority", call.parameter("priority").orElse(null)));
    return Optional.ofNullable(call.bearer().tenant()).map(asked::confinedTo).orElse(asked);
  }
}
