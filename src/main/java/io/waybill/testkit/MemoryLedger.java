package io.waybill.testkit;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.waybill.call.Request;
import io.waybill.job.Claim;
import io.waybill.job.JobState;
import io.waybill.job.delivery.Accept;
import io.waybill.job.delivery.DeliveryTable;
import io.waybill.job.delivery.DeliveryTable.Action;
import io.waybill.job.delivery.DeliveryTable.Known;
import io.waybill.job.delivery.Envelope;
import io.waybill.job.delivery.Receipt;
import io.waybill.job.payload.Content;
import io.waybill.job.payload.Format;
import io.waybill.job.retry.RetryPolicy;
import io.waybill.job.retry.RetryPolicy.Failure;
import io.waybill.job.retry.SentBack;
import io.waybill.ledger.checkpoints.CheckpointLedger;
import io.waybill.ledger.claim.QueueLedger;
import io.waybill.ledger.db.JdbcSteps;
import io.waybill.ledger.submit.Submissions.Adoption;
import io.waybill.ledger.waits.ParkingLedger;
import io.waybill.runtime.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One queue's rows. It stores what the worker decides, and no time passes in it. */
final class MemoryLedger implements QueueLedger {
  private static final class Job {
    final long seq;
    final Envelope first;
    JobState state = JobState.QUEUED;
    Duration delay = Duration.ZERO;
    int attempts;
    int failures;
    int stage;
    boolean started;
    byte @Nullable [] result;
    @Nullable String error;
    @Nullable String trace;

    Job(long seq, Envelope first) {
      this.seq = seq;
      this.first = first;
    }
  }

  private final String queue;
  private final MemoryParking parking;
  private final Map<String, Job> jobs = new HashMap<>();
  final Reruns reruns = new Reruns();
  private final MemoryCheckpoints checkpoints = new MemoryCheckpoints(reruns, this::forgetFailures);

  /** The job that the current delivery has come to stand for. */
  private @Nullable Job latest;

  private boolean claimed;
  private int refusals;

  MemoryLedger(String queue, Function<String, Format> formats) {
    this.parking = new MemoryParking(this::park, formats, checkpoints);
    this.queue = queue;
  }

  synchronized void submit(Envelope envelope) {
    jobs.putIfAbsent(envelope.messageId(), new Job(jobs.size() + 1L, envelope));
  }

  @Override
  public synchronized CompletableFuture<Optional<byte[]>> payload(String id) {
    return completedFuture(Optional.of(job(id).first.body()));
  }

  synchronized void makeDue(String id) {
    Job job = job(id);
    if (job.state != JobState.PENDING) {
      throw new IllegalStateException("job '" + id + "' is " + job.state + ", and has no retry");
    }
    job.delay = Duration.ZERO;
  }

  /** A function that has died without taking a signal can be given another value. */
  synchronized void signal(String id, String name, String json) {
    Job job = job(id);
    if (job.state == JobState.DEAD && checkpoints.hasNotTaken(job.seq, job.stage, name)) {
      parking.dropSignal(id, name);
    }
    parking.signal(id, name, json);
  }

  synchronized void replay(String id, boolean fresh) {
    Job job = job(id);
    if (job.state != JobState.DEAD) {
      throw new IllegalStateException(
          "job '" + id + "' is " + job.state + ", and only a dead one is replayed");
    }
    job.state = parking.replay(id, fresh) ? JobState.PARKED : JobState.PENDING;
    job.failures = 0;
    checkpoints.replay(job.seq, job.stage);
    job.stage += fresh ? 1 : 0;
  }

  /** Makes a parked job pending if its wait is over, and says whether the job is pending. */
  synchronized boolean wake(String id) {
    Job job = job(id);
    if (job.state == JobState.PARKED && parking.isOver(id)) {
      job.state = JobState.PENDING;
    }
    return job.state == JobState.PENDING;
  }

  /** The job as it stands, with no delivery. */
  synchronized Outcome standing(String id) {
    latest = job(id);
    claimed = false;
    return outcome(Outcome.Sent.NOTHING);
  }

  synchronized void refuseDispositions(int count) {
    refusals = count;
  }

  @Override
  public synchronized CompletableFuture<Answer> claim(Request request) {
    Job job = jobs.get(request.id());
    if (job == null) {
      return completedFuture(new Answer.Unknown());
    }
    latest = job;
    claimed = false;
    boolean sameContent =
        Arrays.equals(
            Content.valueDigest(job.first.body()), Content.valueDigest(request.envelope().body()));
    Known known = new Known(job.state, sameContent, job.delay.isZero(), false);
    if (DeliveryTable.decide(known, Accept.ANY) != Action.CLAIM) {
      return completedFuture(new Answer.Found(job.seq, known, false));
    }
    job.state = JobState.RUNNING;
    claimed = true;
    job.attempts++;
    boolean rerun = job.started;
    job.started = true;
    return completedFuture(
        new Answer.Granted(
            new Claim(
                queue,
                request.id(),
                job.seq,
                request.token(),
                job.attempts,
                job.failures,
                job.stage,
                rerun,
                parking.has(request.id()),
                Claim.Owners.NONE,
                job.first.headers(),
                job.trace,
                /* waited= */ null)));
  }

  @Override
  public synchronized CompletableFuture<OptionalLong> adopt(Adoption adoption) {
    Job job = new Job(jobs.size() + 1L, adoption.envelope());
    job.error = adoption.error();
    job.state = job.error == null ? JobState.QUEUED : JobState.DEAD;
    jobs.put(adoption.id(), job);
    latest = job;
    claimed = false;
    return completedFuture(OptionalLong.of(job.seq));
  }

  @Override
  public CompletableFuture<Boolean> turnAway(String id, String why) {
    throw new IllegalStateException("no job expires or waits for a slot in a route test");
  }

  @Override
  public CompletableFuture<?> letGo(Claim claim) {
    return completedFuture(true);
  }

  @Override
  public synchronized CompletableFuture<?> keepTrace(Claim claim, String trace) {
    Objects.requireNonNull(jobs.get(claim.id())).trace = trace;
    return completedFuture(true);
  }

  @Override
  public CheckpointLedger checkpoints() {
    return checkpoints;
  }

  @Override
  public MemoryParking parking() {
    return parking;
  }

  @Override
  public void record(Receipt receipt, long finishedAt) {}

  @Override
  public Function<Done, CompletableFuture<Commit>> results(JdbcSteps.Statement done) {
    return result -> completedFuture(done(result));
  }

  @Override
  public Function<Failed, CompletableFuture<Boolean>> failures(JdbcSteps.Statement fail) {
    return failed -> {
      fail(failed.claim().id(), failed.failure());
      return completedFuture(true);
    };
  }

  @Override
  public CompletableFuture<Optional<Commit>> fence(Claim claim) {
    return completedFuture(Optional.empty());
  }

  @Override
  public int commitsAtOnce() {
    return Integer.MAX_VALUE;
  }

  @Override
  public Commit commitWith(Writes writes, Done result, JdbcSteps.Statement done) throws Exception {
    cutAtEnd(result);
    writes.run(null);
    return done(result);
  }

  private synchronized void park(ParkingLedger.Parked parked) {
    Job job = disposing(parked.claim().id());
    job.state = JobState.PARKED;
    job.attempts--;
    job.error = null;
    if (parked.place() != null && parked.place().open() == null) {
      job.stage++;
      job.failures = 0;
    }
  }

  private synchronized void forgetFailures(String id) {
    job(id).failures = 0;
  }

  private void cutAtEnd(Done done) {
    if (reruns.cutsAtEnd(done.claim().id())) {
      throw new SentBack("the test runs it again");
    }
  }

  private synchronized Commit done(Done done) {
    cutAtEnd(done);
    Job job = disposing(done.claim().id());
    job.state = JobState.DONE;
    job.result = done.result();
    job.error = null;
    return new Commit.Held(0);
  }

  private synchronized void fail(String id, Failure failure) {
    Job job = disposing(id);
    RetryPolicy.Outcome outcome = failure.outcome();
    job.state =
        switch (outcome) {
          case FAILED, POSTPONED, INTERRUPTED -> JobState.PENDING;
          case DEAD, REFUSED -> JobState.DEAD;
        };
    switch (outcome) {
      case FAILED, DEAD -> job.failures++;
      case POSTPONED, REFUSED -> job.attempts--;
      case INTERRUPTED -> {}
    }
    job.delay = failure.delay();
    job.error = failure.error();
  }

  synchronized Outcome outcome(Outcome.Sent sent) {
    Job job = Objects.requireNonNull(latest);
    try {
      Object result = job.result == null ? null : Json.MAPPER.readValue(job.result, Object.class);
      return new Outcome(
          sent,
          claimed,
          job.state,
          job.attempts,
          result,
          job.error,
          job.delay,
          checkpoints.takeReused());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Job disposing(String id) {
    if (refusals > 0) {
      refusals--;
      throw new IllegalStateException("the test has the database refuse this disposition");
    }
    return job(id);
  }

  private Job job(String id) {
    Job job = jobs.get(id);
    if (job == null) {
      throw new IllegalArgumentException("no job '" + id + "' was delivered to " + queue);
    }
    return job;
  }
}
