package io.waybill.ledger.jobs;

import io.waybill.job.JobState;
import io.waybill.job.RetryPolicy.Failure;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/**
 * The statements that end one worker's attempts. The worker route runs done.sql and fail.sql as
 * {@code jdbc} steps, with the parameters made here.
 */
public final class Dispositions {
  private static final Sql FENCE = Sql.of(Dispositions.class, "fence");
  private static final Sql RELEASE = Sql.of(Dispositions.class, "release");

  /** An attempt that gave a result, as JSON. */
  @SuppressWarnings("ArrayRecordComponent") // Results are large, never changed and never compared.
  public record Done(Claim claim, byte[] result) {}

  /** An attempt that gave none. */
  public record Failed(Claim claim, Failure failure) {}

  private final Ledger ledger;
  private final long worker;

  public Dispositions(Ledger ledger, long worker) {
    this.ledger = ledger;
    this.worker = worker;
  }

  public Parameters done(List<Done> all) {
    return fenced(all, Done::claim).bytes("results", all, Done::result).with("repeatable", true);
  }

  /** For a transaction with other writes, which must not commit beside an earlier try's. */
  public Parameters doneOnce(Done one) {
    return done(List.of(one)).with("repeatable", false);
  }

  public Parameters failed(List<Failed> all) {
    return fenced(all, Failed::claim)
        .words("outcomes", all, failed -> failed.failure().outcome())
        .numbers("delays", all, failed -> failed.failure().delay().toMillis())
        .texts("errors", all, failed -> failed.failure().error());
  }

  /** For each of a statement's {@code count} attempts, whether its fence held. */
  public static List<Boolean> committed(int count, List<Row> rows) {
    return Row.byInput(count, rows).stream().map(Optional::isPresent).toList();
  }

  /** Running or done if the job is still this claim's; empty if it was cancelled or has lapsed. */
  public Optional<JobState> fence(Claim claim) {
    Parameters key =
        new Parameters()
            .with("queue", claim.queue())
            .with("id", claim.id())
            .with("worker", worker)
            .with("claim", claim.token());
    return ledger.run(FENCE, key).stream().findFirst().map(row -> JobState.of(row.text("state")));
  }

  /** Hands back jobs that an orderly stop cut short. */
  public void release(List<Claim> claims) {
    ledger.run(RELEASE, fenced(claims, claim -> claim));
  }

  private <T> Parameters fenced(List<T> all, Function<T, Claim> claim) {
    return new Parameters()
        .with("worker", worker)
        .texts("queues", all, item -> claim.apply(item).queue())
        .texts("ids", all, item -> claim.apply(item).id())
        .numbers("claims", all, item -> claim.apply(item).token());
  }
}
