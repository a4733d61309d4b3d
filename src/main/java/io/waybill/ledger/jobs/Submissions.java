package io.waybill.ledger.jobs;

import io.waybill.job.JobState;
import io.waybill.job.NewJob;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.db.SqlErrors;
import io.waybill.runtime.ServerFailure;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;

/** Stores submitted jobs, inside the calling thread's transaction if it has one. */
public final class Submissions {
  private static final Sql STORE = Sql.of(Submissions.class, "store");
  private static final Sql SAVEPOINT = Sql.of(Submissions.class, "store-savepoint");
  private static final Sql UNDO = Sql.of(Submissions.class, "store-undo");
  private static final String LOCK_NOT_AVAILABLE = "55P03";

  /** What a submit found under its id. */
  public enum Novelty {
    NEW,
    /** The same id with the same content: nothing was added. */
    KNOWN,
    /** The same id with other content: nothing was stored. */
    CONFLICT
  }

  /**
   * The job that now has the submitted id, by its number in the ledger.
   *
   * @param scheduled it is new, and not yet due by the database's clock
   */
  public record Stored(long seq, Novelty novelty, JobState state, boolean scheduled) {}

  private final Ledger ledger;
  private final Lookups lookups;

  public Submissions(Ledger ledger) {
    this.ledger = ledger;
    this.lookups = new Lookups(ledger);
  }

  /**
   * Stores jobs in a queue that the caller knows to be registered, and answers for each in order.
   * An id may come twice. Keep a call to about a thousand jobs and a few megabytes.
   */
  public List<Stored> store(String queue, List<NewJob> jobs, String actor) {
    boolean undoable = jobs.size() > 1 && ledger.inTransaction();
    if (undoable) {
      ledger.query(SAVEPOINT, new Parameters());
    }
    try {
      return store(queue, jobs, actor, /* mayWait= */ false);
    } catch (ServerFailure e) {
      if (jobs.size() == 1
          || SqlErrors.find(e)
              .filter(cause -> LOCK_NOT_AVAILABLE.equals(cause.getSQLState()))
              .isEmpty()) {
        throw e;
      }
    }
    // Another submit holds one of the ids, and may be about to ask for one that this had taken.
    if (undoable) {
      ledger.query(UNDO, new Parameters());
    }
    return storePart(queue, jobs, actor);
  }

  /**
   * The same for each of several batches in one transaction, which cannot give its ids back. In one
   * queue, such transactions go one at a time.
   */
  public List<Stored> storePart(String queue, List<NewJob> jobs, String actor) {
    return store(queue, jobs, actor, /* mayWait= */ true);
  }

  private List<Stored> store(String queue, List<NewJob> jobs, String actor, boolean mayWait) {
    Parameters columns =
        new Parameters()
            .with("queue", queue)
            .with("actor", actor)
            .with("may_wait", mayWait)
            .texts("ids", jobs, NewJob::id)
            .bytes("bodies", jobs, NewJob::payload)
            .bytes("digests", jobs, NewJob::digest)
            .texts("headers", jobs, NewJob::headers)
            .numbers("ats", jobs, job -> job.due() == null ? 0 : job.due().at().toEpochMilli())
            .numbers("delays", jobs, job -> job.due() == null ? 0 : job.due().delay().toMillis())
            .numbers("ttls", jobs, job -> job.ttl() == null ? -1 : job.ttl().toMillis());
    List<Optional<Row>> added = Row.byInput(jobs.size(), ledger.run(STORE, columns));

    List<String> takenIds = new ArrayList<>();
    for (int i = 0; i < jobs.size(); i++) {
      if (added.get(i).isEmpty()) {
        takenIds.add(jobs.get(i).id());
      }
    }
    // A second statement, because the first cannot see a row that was committed while it waited.
    Iterator<Optional<Row>> taken = lookups.byId(queue, takenIds).iterator();

    List<Stored> answers = new ArrayList<>(jobs.size());
    for (int i = 0; i < jobs.size(); i++) {
      Row row = added.get(i).orElse(null);
      answers.add(
          row == null
              ? compare(queue, jobs.get(i), taken.next().orElseThrow())
              : new Stored(
                  row.number("seq"), Novelty.NEW, JobState.PENDING, row.flag("scheduled")));
    }
    return answers;
  }

  private Stored compare(String queue, NewJob job, Row first) {
    boolean same =
        Arrays.equals(first.bytes("digest"), job.digest())
            || lookups.sameValue(queue, job.id(), job.payload());
    return new Stored(
        first.number("seq"),
        same ? Novelty.KNOWN : Novelty.CONFLICT,
        JobState.of(first.text("state")),
        false);
  }
}
