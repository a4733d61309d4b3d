package io.waybill.ledger.claim;

import io.waybill.job.Claim;
import io.waybill.job.retry.CallWait;
import io.waybill.job.retry.RetryPolicy;
import io.waybill.ledger.claim.QueueLedger.Commit;
import io.waybill.ledger.claim.QueueLedger.Done;
import io.waybill.ledger.claim.QueueLedger.Failed;
import io.waybill.ledger.claim.QueueLedger.Writes;
import io.waybill.ledger.db.JdbcSteps.Statement;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.db.SqlErrors;
import io.waybill.ledger.db.Transaction;
import io.waybill.runtime.Halt;
import io.waybill.runtime.ServerFailure;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Ends attempts. The worker route runs done.sql and fail.sql as {@code jdbc} steps, which it hands
 * in as a {@link Statement}.
 */
public final class Dispositions {
  private static final Sql FAIL = Sql.of(Dispositions.class, "fail");
  private static final Sql DONE_BEFORE = Sql.of(Dispositions.class, "done-before");
  private static final Sql FENCE = Sql.of(Dispositions.class, "fence");

  /** Longer than onCommit's statement timeout, so that silence means an outage. */
  private static final Duration SILENCE = Duration.ofSeconds(35);

  /** One line of fail.sql, which lists the outcomes. */
  public record Ending(
      long seq,
      long worker,
      long claim,
      String outcome,
      Duration delay,
      String detail,
      @Nullable CallWait callWait,
      @Nullable String step) {
    public Ending(long seq, long worker, long claim, String outcome, String detail) {
      this(seq, worker, claim, outcome, Duration.ZERO, detail, null, null);
    }

    /** -1 for a wait with no deadline. */
    long delayMillis() {
      return callWait != null && callWait.waitsFor().time() == null ? -1 : delay.toMillis();
    }
  }

  private final Ledger ledger;
  private final long worker;

  public Dispositions(Ledger ledger, long worker) {
    this.ledger = ledger;
    this.worker = worker;
  }

  /** Hands back jobs that an orderly stop cut short. */
  public void release(List<Claim> claims) {
    end(
        claims.stream()
            .map(
                claim ->
                    new Ending(
                        claim.seq(), worker, claim.token(), "released", "the worker stopped first"))
            .toList());
  }

  /** For attempts that no route is there to end. Says for each whether its claim still held. */
  public List<Boolean> end(List<Ending> all) {
    return Row.answered(all.size(), ledger.run(FAIL, endings(all)));
  }

  List<Boolean> fail(List<Failed> all, Statement fail) throws Exception {
    return Row.answered(all.size(), fail.run(endings(all.stream().map(this::ending).toList())));
  }

  List<Commit> done(List<Done> all, Statement done) throws Exception {
    Parameters results = results(all);
    List<Row> rows = done.run(results);
    // A second statement, because the first cannot see an earlier try that it had to wait for.
    return commits(all.size(), rows.size() == all.size() ? rows : ledger.run(DONE_BEFORE, results));
  }

  /** For each attempt, how it has ended, or nothing if its claim still holds. */
  List<Optional<Commit>> fence(List<Claim> all) {
    List<Boolean> holds = Row.answered(all.size(), ledger.run(FENCE, claims(all)));
    List<Commit> ended =
        holds.contains(false)
            ? commits(all.size(), ledger.run(DONE_BEFORE, claims(all)))
            : List.of();
    return IntStream.range(0, all.size())
        .mapToObj(i -> holds.get(i) ? Optional.<Commit>empty() : Optional.of(ended.get(i)))
        .toList();
  }

  /** One transaction: the user's writes, and done.sql. */
  Commit doneWith(Writes writes, Done result, Statement done) throws Exception {
    Transaction transaction;
    try {
      transaction = ledger.begin();
    } catch (ServerFailure away) {
      return new Commit.Again(null);
    }
    try (transaction) {
      return writeAndCommit(transaction, writes, result, done);
    } catch (Exception e) {
      if (SqlErrors.isBroken(e)) {
        haltIfDoneIsBroken(result, done);
      }
      throw e;
    }
  }

  private Commit writeAndCommit(Transaction transaction, Writes writes, Done result, Statement done)
      throws Exception {
    try {
      transaction.giveUpAfter(SILENCE);
      // These free the locks of a worker that froze.
      transaction.setFirst(
          "set local statement_timeout = '30s'",
          "set local lock_timeout = '15s'",
          "set local idle_in_transaction_session_timeout = '20s'");
      writes.run(transaction);
      // Checked, and last: after an error that the route swallowed, commit rolls back silently.
      Parameters required = results(List.of(result)).with("required", 1);
      return commits(1, transaction.commitWith(() -> done.run(required))).get(0);
    } catch (Exception e) {
      Halt.ifOutOfMemory(e);
      if (!transaction.isOutage(e)) {
        throw e;
      } else if (!SqlErrors.isConflict(e)) {
        ledger.discardIdleConnections();
      }
      return new Commit.Again(e);
    }
  }

  /** Tries done.sql alone, since a mistake in the user's SQL or triggers must halt no worker. */
  @SuppressWarnings("try")
  private void haltIfDoneIsBroken(Done result, Statement done) {
    try (Transaction neverCommitted = ledger.beginOwn()) {
      done.run(results(List.of(result)));
    } catch (Exception e) {
      ledger.haltIfUnmendable(e);
    }
  }

  private Parameters claims(List<Claim> all) {
    return new Parameters()
        .with("worker", worker)
        .numbers("seqs", all, Claim::seq)
        .numbers("claims", all, Claim::token);
  }

  private Parameters results(List<Done> all) {
    return claims(all.stream().map(Done::claim).toList())
        .with("count", all.size())
        .with("required", 0)
        .bytes("results", all, Done::result)
        .flags("saved", all, Done::saved);
  }

  private static List<Commit> commits(int count, List<Row> rows) {
    return Row.byInput(count, rows).stream()
        .map(
            done ->
                done.<Commit>map(row -> new Commit.Held(row.number("finished_at")))
                    .orElseGet(Commit.Fenced::new))
        .toList();
  }

  private Ending ending(Failed failed) {
    RetryPolicy.Failure failure = failed.failure();
    String outcome = failure.outcome().name().toLowerCase(Locale.ROOT);
    return new Ending(
        failed.claim().seq(),
        worker,
        failed.claim().token(),
        outcome,
        failure.delay(),
        failure.error(),
        failure.callWait(),
        failed.step());
  }

  private static Parameters endings(List<Ending> all) {
    List<Optional<CallWait>> waits =
        all.stream().map(each -> Optional.ofNullable(each.callWait())).toList();
    return new Parameters()
        .numbers("seqs", all, Ending::seq)
        .numbers("workers", all, Ending::worker)
        .numbers("claims", all, Ending::claim)
        .texts("outcomes", all, Ending::outcome)
        .numbers("delays", all, Ending::delayMillis)
        .texts("errors", all, Ending::detail)
        .texts("steps", all, Ending::step)
        .texts("kinds", waits, wait -> wait.map(of -> of.waitsFor().kind().word()).orElse(null))
        .texts("keys", waits, wait -> wait.map(of -> of.waitsFor().name()).orElse(null))
        .texts("calls", waits, wait -> wait.map(CallWait::call).map(UUID::toString).orElse(null))
        .numbers("refusals", waits, wait -> wait.map(CallWait::refusals).orElse(0))
        .flags("goesOn", waits, wait -> wait.filter(CallWait::goesOn).isPresent())
        .flags("replied", waits, wait -> wait.filter(CallWait::replied).isPresent());
  }
}
