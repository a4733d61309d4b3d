package io.waybill.ledger.claim;

import io.waybill.call.Request;
import io.waybill.job.Claim;
import io.waybill.job.JobState;
import io.waybill.job.Priority;
import io.waybill.job.delivery.DeliveryTable.Known;
import io.waybill.job.delivery.Envelope;
import io.waybill.job.delivery.Receipt;
import io.waybill.job.payload.Format;
import io.waybill.ledger.checkpoints.CheckpointLedger;
import io.waybill.ledger.checkpoints.StoredCheckpoints;
import io.waybill.ledger.db.GroupCommit;
import io.waybill.ledger.db.JdbcSteps.Statement;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.submit.Lookups;
import io.waybill.ledger.submit.Submissions;
import io.waybill.ledger.submit.Submissions.Adoption;
import io.waybill.ledger.waits.ParkingLedger;
import io.waybill.ledger.waits.StoredParking;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A {@link QueueLedger} in PostgreSQL, group-committed. */
public final class StoredQueue implements QueueLedger {
  private static final Sql CLAIM = Sql.of(StoredQueue.class, "claim");
  private static final Sql KEEP_TRACE = Sql.of(StoredQueue.class, "keep-trace");
  private static final Sql LET_GO = Sql.of(StoredQueue.class, "let-go");
  private static final Sql TURN_AWAY = Sql.of(StoredQueue.class, "turn-away");

  private record Traced(Claim claim, String trace) {}

  private record TurnedAway(String id, String why) {}

  private final Ledger ledger;
  private final String queue;
  private final long worker;
  private final Receipts receipts;
  private final Lookups lookups;
  private final Dispositions dispositions;
  private final CheckpointLedger checkpoints;
  private final ParkingLedger parking;
  private final GroupCommit<Request, Answer> claims;
  private final GroupCommit<Adoption, OptionalLong> adoptions;
  private final LongAdder adopted = new LongAdder();
  private final GroupCommit<TurnedAway, Boolean> turnAways;
  private final GroupCommit<Claim, Optional<Commit>> fences;
  private final GroupCommit<Claim, Boolean> letGos;
  private final GroupCommit<Traced, Boolean> traces;
  private final GroupCommit<String, Optional<byte[]>> payloads;

  /** {@code formats} knows the queues that children go to. */
  public StoredQueue(
      Ledger ledger,
      String queue,
      long worker,
      Receipts receipts,
      Function<String, Format> formats) {
    parking = new StoredParking(ledger, queue, worker, formats);
    this.ledger = ledger;
    this.queue = queue;
    this.worker = worker;
    this.receipts = receipts;
    lookups = new Lookups(ledger);
    dispositions = new Dispositions(ledger, worker);
    checkpoints = new StoredCheckpoints(ledger, worker);
    claims = new GroupCommit<>(ledger, this::claimAll);
    adoptions =
        new GroupCommit<>(
            ledger,
            all -> new Submissions(ledger).adopt(queue, all, Submissions.Start.QUEUED),
            adoption -> adoption.envelope().body().length);
    turnAways = new GroupCommit<>(ledger, this::turnAllAway);
    traces = new GroupCommit<>(ledger, this::keepTraces);
    fences = new GroupCommit<>(ledger, dispositions::fence);
    letGos = new GroupCommit<>(ledger, this::letAllGo);
    payloads = new GroupCommit<>(ledger, ids -> lookups.payloads(queue, ids));
  }

  @Override
  public CompletableFuture<Answer> claim(Request request) {
    return claims.add(request);
  }

  @Override
  public CompletableFuture<OptionalLong> adopt(Adoption adoption) {
    adopted.increment();
    return adoptions.add(adoption);
  }

  /** How many messages that the ledger did not know have come through here. */
  public long adopted() {
    return adopted.sum();
  }

  @Override
  public CompletableFuture<Boolean> turnAway(String id, String why) {
    return turnAways.add(new TurnedAway(id, why));
  }

  @Override
  public CompletableFuture<Optional<byte[]>> payload(String id) {
    return payloads.add(id);
  }

  @Override
  public Function<Done, CompletableFuture<Commit>> results(Statement done) {
    return new GroupCommit<Done, Commit>(
            ledger, all -> dispositions.done(all, done), each -> each.result().length)
        ::add;
  }

  @Override
  public Function<Failed, CompletableFuture<Boolean>> failures(Statement fail) {
    return new GroupCommit<Failed, Boolean>(ledger, all -> dispositions.fail(all, fail))::add;
  }

  @Override
  public CompletableFuture<Optional<Commit>> fence(Claim claim) {
    return fences.add(claim);
  }

  @Override
  public int commitsAtOnce() {
    return ledger.transactionsAtOnce();
  }

  @Override
  public Commit commitWith(Writes writes, Done result, Statement done) throws Exception {
    return dispositions.doneWith(writes, result, done);
  }

  @Override
  public CompletableFuture<?> letGo(Claim claim) {
    return letGos.add(claim);
  }

  @Override
  public CompletableFuture<?> keepTrace(Claim claim, String trace) {
    return traces.add(new Traced(claim, trace));
  }

  @Override
  public CheckpointLedger checkpoints() {
    return checkpoints;
  }

  @Override
  public ParkingLedger parking() {
    return parking;
  }

  @Override
  public void record(Receipt receipt, long finishedAt) {
    receipts.add(receipt, finishedAt);
  }

  List<Answer> claimAll(List<Request> requests) {
    List<Optional<Answer>> granted = grant(requests, request -> request.envelope().digest());
    List<String> refused =
        IntStream.range(0, requests.size())
            .filter(i -> granted.get(i).isEmpty())
            .mapToObj(i -> requests.get(i).id())
            .toList();
    Iterator<Optional<Row>> jobs = lookups.byId(queue, refused).iterator();
    List<Answer> answers = new ArrayList<>(requests.size());
    for (int i = 0; i < requests.size(); i++) {
      Request request = requests.get(i);
      answers.add(
          granted
              .get(i)
              .orElseGet(
                  () ->
                      jobs.next().map(job -> found(request, job)).orElseGet(Answer.Unknown::new)));
    }
    return answers;
  }

  private List<Optional<Answer>> grant(List<Request> requests, Function<Request, byte[]> digest) {
    Parameters columns =
        new Parameters()
            .with("queue", queue)
            .with("worker", worker)
            .texts("ids", requests, Request::id)
            .bytes("digests", requests, digest)
            .numbers("claims", requests, Request::token)
            .texts("channels", requests, Request::channel)
            .numbers("tags", requests, Request::tag);
    return Row.byInput(requests.size(), ledger.run(CLAIM, columns)).stream()
        .map(claimed -> claimed.map(row -> granted(requests.get(row.integer("n") - 1), row)))
        .toList();
  }

  private List<Boolean> keepTraces(List<Traced> all) {
    Parameters columns =
        new Parameters()
            .with("worker", worker)
            .numbers("seqs", all, each -> each.claim().seq())
            .numbers("claims", all, each -> each.claim().token())
            .texts("traces", all, Traced::trace);
    return Row.answered(all.size(), ledger.run(KEEP_TRACE, columns));
  }

  private Answer granted(Request request, Row row) {
    return new Answer.Granted(
        new Claim(
            queue,
            request.id(),
            row.number("seq"),
            request.token(),
            row.integer("attempts"),
            row.integer("failures"),
            row.integer("stage"),
            row.flag("rerun"),
            row.flag("resumes"),
            new Claim.Owners(
                row.number("grp"),
                row.flag("child"),
                row.textOrNull("tenant"),
                row.flag("high") ? Priority.HIGH : Priority.NORMAL,
                row.flag("took_turn")),
            row.textOrNull("headers"),
            row.textOrNull("trace"),
            row.has("wait_call")
                ? new Claim.Waited(
                    UUID.fromString(row.text("wait_call")),
                    Duration.ofMillis(row.number("waited_millis")),
                    row.integer("wait_refusals"))
                : null));
  }

  private Answer found(Request request, Row job) {
    Envelope envelope = request.envelope();
    // Set aside, another spelling of an erased payload would bring it back.
    boolean sameBytes = job.flag("erased") || Arrays.equals(envelope.digest(), job.bytes("digest"));
    boolean respelled = !sameBytes && lookups.sameValue(queue, request.id(), envelope.body());
    Known known =
        new Known(
            JobState.of(job.text("state")),
            sameBytes || respelled,
            job.flag("due"),
            job.flag("expired"));
    Answer found = new Answer.Found(job.number("seq"), known, job.flag("paused"));
    // The same JSON value in other bytes claims under the job's own digest.
    return respelled
        ? grant(List.of(request), same -> job.bytes("digest")).get(0).orElse(found)
        : found;
  }

  private List<Boolean> letAllGo(List<Claim> all) {
    ledger.run(
        LET_GO, new Parameters().with("worker", worker).numbers("claims", all, Claim::token));
    return Collections.nCopies(all.size(), true);
  }

  private List<Boolean> turnAllAway(List<TurnedAway> all) {
    Parameters columns =
        new Parameters()
            .with("queue", queue)
            .texts("ids", all, TurnedAway::id)
            .texts("details", all, TurnedAway::why);
    return Row.answered(all.size(), ledger.run(TURN_AWAY, columns));
  }
}
