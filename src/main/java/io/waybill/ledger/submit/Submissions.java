package io.waybill.ledger.submit;

import io.waybill.job.Conflict;
import io.waybill.job.JobState;
import io.waybill.job.Priority;
import io.waybill.job.delivery.Envelope;
import io.waybill.job.submit.Membership;
import io.waybill.job.submit.NewJob;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.db.SqlErrors;
import io.waybill.ledger.db.Transaction;
import io.waybill.ledger.dispatch.Dispatches.Dispatch;
import io.waybill.ledger.queues.Queues;
import io.waybill.runtime.ServerFailure;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Stores new jobs, inside the calling thread's transaction if it has one. */
public final class Submissions {
  private static final Sql STORE = Sql.of(Submissions.class, "store");
  private static final Sql OPEN_GROUP = Sql.of(Submissions.class, "open-group");
  private static final String EXCLUSION_VIOLATION = "23P01";
  private static final String INVALID_PARAMETER = "22023";
  private static final Sql ADOPT = Sql.of(Submissions.class, "adopt");

  /** A batch to store takes no further job once it has this much. */
  public static final int BATCH_BYTES = 4 * 1024 * 1024;

  /** How a job that is due begins. */
  public enum Start {
    /** For a relay to find. */
    PENDING,
    /** For the caller to publish. */
    LEASED,
    /** For whoever takes the batch, the caller or a relay. */
    BATCHED,
    /** The caller holds its message. */
    QUEUED
  }

  /** How long to wait for an id that another submit has stored and not yet committed. */
  public enum Waiting {
    /** For one job, which holds no other id meanwhile. */
    FREELY,
    /** For a moment, and then fail with an error that {@link #gaveWay} knows. */
    BRIEFLY,
    /** After all other transactions that wait so in this queue. */
    IN_TURN
  }

  /** What a submit found under its id. */
  public enum Novelty {
    NEW,
    /** The same id with the same content: nothing was added. */
    KNOWN,
    /** The same id with other content: nothing was stored. */
    CONFLICT,
    /** The id is held inside a group and the submit is not, or the other way round. */
    ELSEWHERE,
    /** The id is held under another tenant, or under none. Nothing more may be told of that job. */
    ANOTHERS
  }

  /**
   * The job that now has the submitted id, by its number in the ledger.
   *
   * @param due it is pending, takes no turns, and its time has come by the database's clock
   * @param lease its first dispatch, if it was stored as leased or batched
   */
  public record Stored(
      long seq, Novelty novelty, JobState state, boolean due, @Nullable Dispatch lease) {}

  /** A message to store as a job, which is dead if there is an {@code error}. */
  public record Adoption(String id, boolean freshId, Envelope envelope, @Nullable String error) {}

  private final Ledger ledger;
  private final Lookups lookups;

  public Submissions(Ledger ledger) {
    this.ledger = ledger;
    this.lookups = new Lookups(ledger);
  }

  public static boolean gaveWay(ServerFailure failure) {
    return SqlErrors.find(failure).filter(cause -> "55P03".equals(cause.getSQLState())).isPresent();
  }

  /**
   * Stores a transaction's only batch. Such transactions run side by side unless they share ids.
   */
  public List<Stored> storeOnly(
      Transaction transaction, String queue, List<NewJob> jobs, String actor, Start start) {
    if (jobs.size() == 1) {
      return store(queue, jobs, actor, start, Waiting.FREELY);
    }
    Runnable undo = transaction.savepoint();
    try {
      return store(queue, jobs, actor, start, Waiting.BRIEFLY);
    } catch (ServerFailure e) {
      if (!gaveWay(e)) {
        throw e;
      }
    }
    // Another submit holds one of the ids, and may be about to ask for one that this had taken.
    undo.run();
    return store(queue, jobs, actor, start, Waiting.IN_TURN);
  }

  /**
   * Stores jobs in a queue that the caller knows to be registered, and answers for each in order.
   * An id may come twice. Keep a call to {@link Dispatches#BATCH} jobs and {@link #BATCH_BYTES}.
   */
  public List<Stored> store(
      String queue, List<NewJob> jobs, String actor, Start start, Waiting waiting) {
    Parameters columns =
        new Parameters()
            .with("queue", queue)
            .word("startAs", start)
            .word("waiting", waiting)
            .with("actor", actor)
            .texts("ids", jobs, NewJob::id)
            .flags("fresh", jobs, job -> false)
            .bytes("payloads", jobs, NewJob::payload)
            .bytes("digests", jobs, NewJob::digest)
            .texts("headers", jobs, NewJob::headers)
            .numbers("ats", jobs, job -> job.due() == null ? 0 : job.due().at().toEpochMilli())
            .numbers("delays", jobs, job -> job.due() == null ? 0 : job.due().delay().toMillis())
            .numbers("ttls", jobs, job -> job.ttl() == null ? -1 : job.ttl().toMillis());
    List<Membership> memberships = jobs.stream().map(NewJob::membership).toList();
    // Left empty where no job has any, so that plain jobs pay nothing for them.
    columns
        .texts("groups", ifAny(memberships, each -> each.group() != null), Membership::group)
        .texts("thens", ifAny(memberships, each -> each.then() != null), Membership::then)
        .texts("tenants", ifAny(memberships, each -> each.tenant() != null), Membership::tenant)
        .flags("highs", ifAny(memberships, Submissions::isHigh), Submissions::isHigh)
        .texts(
            "traces",
            jobs.stream().anyMatch(job -> job.trace() != null) ? jobs : List.<NewJob>of(),
            NewJob::trace)
        .with("ownGroupsOnly", memberships.stream().anyMatch(Membership::confined))
        .numbers("parents", ifAny(memberships, each -> each.parent() != 0), Membership::parent)
        .numbers("places", ifAny(memberships, each -> each.parent() != 0), Membership::place);
    List<Optional<Row>> added = Row.byInput(jobs.size(), run(STORE, columns));
    List<String> takenIds =
        IntStream.range(0, jobs.size())
            .filter(i -> added.get(i).isEmpty())
            .mapToObj(i -> jobs.get(i).id())
            .toList();
    // A second statement, because the first cannot see a row that was committed while it waited.
    Iterator<Optional<Row>> taken = lookups.byId(queue, takenIds).iterator();
    List<Stored> answers = new ArrayList<>(jobs.size());
    for (int i = 0; i < jobs.size(); i++) {
      Row row = added.get(i).orElse(null);
      answers.add(
          row == null
              ? compare(queue, jobs.get(i), taken.next().orElseThrow())
              : added(jobs.get(i), row));
    }
    return answers;
  }

  /** Makes a group known, and arms it if it has a {@code then}, for a submit that has no jobs. */
  public void open(String queue, Membership membership) {
    run(
        OPEN_GROUP,
        new Parameters()
            .with("queue", queue)
            .with("group", Objects.requireNonNull(membership.group()))
            .with("then", Objects.toString(membership.then(), ""))
            .with("tenant", Objects.toString(membership.tenant(), ""))
            .with("ownGroupsOnly", membership.confined()));
  }

  /** Stores messages that a worker met before the ledger did, and gives the new jobs' numbers. */
  public List<OptionalLong> adopt(String queue, List<Adoption> all, Start start) {
    if (all.isEmpty()) {
      return List.of();
    }
    Parameters columns =
        new Parameters()
            .with("queue", queue)
            .word("startAs", start)
            .with("count", all.size())
            .texts("ids", all, Adoption::id)
            .flags("fresh", all, Adoption::freshId)
            .bytes("payloads", all, adoption -> adoption.envelope().body())
            .bytes("digests", all, adoption -> adoption.envelope().digest())
            .texts("headers", all, adoption -> adoption.envelope().headers())
            .texts("errors", all, Adoption::error);
    return Row.byInput(all.size(), ledger.run(ADOPT, columns)).stream()
        .map(
            row ->
                row.map(stored -> OptionalLong.of(stored.number("seq")))
                    .orElse(OptionalLong.empty()))
        .toList();
  }

  /** The ledger itself refuses a queue that has been deleted, and another tenant's group. */
  private List<Row> run(Sql sql, Parameters parameters) {
    try {
      return ledger.run(sql, parameters);
    } catch (ServerFailure e) {
      String state = SqlErrors.find(e).map(SQLException::getSQLState).orElse("");
      if (state.equals(EXCLUSION_VIOLATION)) {
        throw new Conflict("the name of the group is already used");
      } else if (state.equals(INVALID_PARAMETER) && !ledger.inTransaction()) {
        new Queues(ledger).named((String) Objects.requireNonNull(parameters.asMap().get("queue")));
      }
      throw e;
    }
  }

  private static boolean isHigh(Membership membership) {
    return membership.priority() == Priority.HIGH;
  }

  private static List<Membership> ifAny(List<Membership> all, Predicate<Membership> has) {
    return all.stream().anyMatch(has) ? all : List.of();
  }

  private static Stored added(NewJob job, Row row) {
    long seq = row.number("seq");
    Dispatch lease =
        row.has("leased_at")
            ? new Dispatch(
                job.id(),
                seq,
                1,
                Priority.NORMAL,
                row.number("leased_at"),
                row.number("leased_at"),
                job.ttl(),
                job.payload())
            : null;
    return new Stored(seq, Novelty.NEW, JobState.PENDING, !row.flag("scheduled"), lease);
  }

  private Stored compare(String queue, NewJob job, Row first) {
    if (!Objects.equals(first.textOrNull("tenant"), job.membership().tenant())) {
      return new Stored(0, Novelty.ANOTHERS, JobState.PENDING, false, null);
    }
    boolean same =
        Arrays.equals(first.bytes("digest"), job.digest())
            || lookups.sameValue(queue, job.id(), job.payload());
    JobState state = JobState.of(first.text("state"));
    return new Stored(
        first.number("seq"),
        first.flag("member") != (job.membership().group() != null)
            ? Novelty.ELSEWHERE
            : same ? Novelty.KNOWN : Novelty.CONFLICT,
        state,
        state == JobState.PENDING && first.flag("due"),
        null);
  }
}
