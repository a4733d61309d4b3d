package io.waybill.ledger.dispatch;

import io.waybill.job.Priority;
import io.waybill.job.delivery.PublishOutcome;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The relay's statements. Its route runs a {@link Lease} and {@link #OUTCOMES} as {@code jdbc}
 * steps, with the parameters made here.
 */
public final class Dispatches {
  private static final Sql TAKE = Sql.of(Dispatches.class, "take-lease");
  private static final Sql TURNS = Sql.of(Dispatches.class, "take-turns");
  private static final Sql LEASE = Sql.of(Dispatches.class, "lease");
  public static final Sql OUTCOMES = Sql.of(Dispatches.class, "outcomes");
  private static final Sql NEXT_DUE = Sql.of(Dispatches.class, "next-due");

  private static final Sql END_LEASES = Sql.of(Dispatches.class, "end-leases");

  /** The most jobs that one lease takes. */
  public static final int BATCH = 1000;

  /** A lease takes no further job once it has this much. */
  public static final long BATCH_BYTES = 8 * 1024 * 1024;

  /** One numbered publish of a job; {@code ttl} is what is left of the job's own expiry. */
  @SuppressWarnings("ArrayRecordComponent") // Payloads are large, never changed and never compared.
  public record Dispatch(
      String id,
      long seq,
      int number,
      Priority priority,
      long leasedAtMicros,
      long sentAtMicros,
      @Nullable Duration ttl,
      byte[] payload) {}

  /** A dispatch and its outcome. The channel is empty, and the tag 0, if it reached none. */
  public record Published(Dispatch dispatch, String channel, long tag, PublishOutcome outcome) {}

  /** What a relay can do for a queue. */
  public enum Work {
    /** Lease jobs that are due. */
    JOBS,
    /** Take a batch that was stored ready to go. */
    BATCH,
    /** Fill the queue's window with the jobs whose turn it is. */
    TURNS
  }

  /** How long until a queue has that work; at most 0 for now. {@code window} is for turns. */
  public record Due(String queue, Work work, long window, Duration in) {
    /** If {@code small}, it leases 256 KiB at most. */
    public Lease lease(boolean small) {
      return switch (work) {
        case JOBS -> due(queue, small);
        case BATCH -> batch(queue, 0);
        case TURNS -> new Lease(TURNS, new Parameters().with("queue", queue).with("small", small));
      };
    }
  }

  /** A statement that gives jobs to publish, and its parameters. */
  public record Lease(Sql sql, Parameters parameters) {}

  private final Ledger ledger;

  public Dispatches(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Leases what is due in a queue that is not backing off; if {@code small}, 256 KiB at most. */
  public static Lease due(String queue, boolean small) {
    return new Lease(LEASE, own(queue, List.of()).parameters().with("small", small));
  }

  /** Leases those of {@code seqs} that are pending and due. */
  public static Lease own(String queue, List<Long> seqs) {
    return new Lease(
        LEASE,
        new Parameters()
            .with("queue", queue)
            .numbers("seqs", seqs, seq -> seq)
            .with("small", false));
  }

  /** Takes the batch that was stored at {@code leasedAtMicros}, or with 0 the oldest. */
  public static Lease batch(String queue, long leasedAtMicros) {
    return new Lease(TAKE, new Parameters().with("queue", queue).with("leasedAt", leasedAtMicros));
  }

  public static List<Dispatch> leased(List<Row> rows) {
    return rows.stream()
        .map(
            row ->
                new Dispatch(
                    row.text("id"),
                    row.number("seq"),
                    row.integer("dispatch"),
                    row.flag("high") ? Priority.HIGH : Priority.NORMAL,
                    row.number("leased_at"),
                    row.number("sent_at"),
                    row.has("ttl") ? Duration.ofMillis(Math.max(0, row.number("ttl"))) : null,
                    row.bytes("payload")))
        .toList();
  }

  /** For the jobs of one lease. */
  public static Parameters outcomes(String queue, List<Published> all) {
    return new Parameters()
        .with("queue", queue)
        .with("leasedAt", all.get(0).dispatch().leasedAtMicros())
        .with("sentAt", all.get(0).dispatch().sentAtMicros())
        .numbers("seqs", all, published -> published.dispatch().seq())
        .numbers("dispatches", all, published -> published.dispatch().number())
        .texts("channels", all, Published::channel)
        .numbers("tags", all, Published::tag)
        .texts("outcomes", all, published -> published.outcome().word())
        .texts("details", all, published -> Texts.error(published.outcome().detail()))
        .texts(
            "errors",
            all,
            published ->
                published.outcome() instanceof PublishOutcome.TooLarge refusal
                    ? refusal.error()
                    : null);
  }

  /** Makes due the jobs whose relay never recorded an outcome, and counts them. */
  public long endLeases() {
    long jobs = 0;
    Row ended;
    do {
      ended = ledger.run(END_LEASES, new Parameters()).get(0);
      jobs += ended.number("jobs");
    } while (ended.flag("more"));
    return jobs;
  }

  /** The queues that have pending jobs, the soonest first. */
  public List<Due> nextDue() {
    return ledger.run(NEXT_DUE, new Parameters()).stream()
        .map(
            row ->
                new Due(
                    row.text("queue"),
                    Work.valueOf(row.text("kind").toUpperCase(Locale.ROOT)),
                    row.number("window_size"),
                    Duration.ofMillis(row.number("millis"))))
        .toList();
  }
}
