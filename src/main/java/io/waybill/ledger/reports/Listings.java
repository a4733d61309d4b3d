package io.waybill.ledger.reports;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.waybill.job.JobState;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Lists and finds jobs. Each statement reads a stretch of an index, never a whole queue. */
public final class Listings {
  private static final Sql LIST = Sql.of(Listings.class, "list");
  private static final Sql SUMMARIES = Sql.of(Listings.class, "summaries");
  private static final Sql RESULTS = Sql.of(Listings.class, "results");
  private static final Sql SEARCH = Sql.of(Listings.class, "search");
  private static final Sql CHILDREN = Sql.of(Listings.class, "list-children");
  private static final Sql TENANT = Sql.of(Listings.class, "tenant-of");
  private static final Sql SUBMITTERS = Sql.of(Listings.class, "submitters");

  /** A page of results takes no further one once it has this much. */
  public static final int RESULT_PAGE_BYTES = 1024 * 1024;

  /** The most jobs on one page. */
  public static final int MAX_PAGE = 1000;

  /** {@code next} is the {@code after} for the following page, or null if there is none. */
  public record Page<T>(List<T> items, @Nullable Long next) {
    /** The first {@code limit} of {@code read}. One more than that shows that a page follows. */
    public static <T> Page<T> of(List<T> read, int limit, ToLongFunction<T> cursor) {
      return read.size() > limit
          ? new Page<>(read.subList(0, limit), cursor.applyAsLong(read.get(limit - 1)))
          : new Page<>(read, null);
    }

    public <U> Page<U> map(Function<T, U> change) {
      return new Page<>(items.stream().map(change).toList(), next);
    }
  }

  /** Which end of a queue a list starts from. */
  public enum Order {
    OLDEST,
    NEWEST;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /**
   * A job without its payload and result.
   *
   * @param seq its place in the order submitted, and the cursor for the jobs after it
   * @param error the latest, which a job keeps until it is done
   * @param dueAt null while it waits for its turn as a suspect
   * @param failedStep the one at which it died, if that has an id or a name
   * @param attemptsBegun with one that has ended at a wait, which {@code attempts} leaves out
   */
  public record JobSummary(
      String id,
      JobState state,
      int attempts,
      @Nullable String error,
      Instant createdAt,
      @Nullable Instant dueAt,
      @Nullable Instant finishedAt,
      @Nullable Instant prunedAt,
      long seq,
      @Nullable String failedStep,
      int attemptsBegun) {
    public JobSummary withError(@Nullable String shown) {
      return new JobSummary(
          id,
          state,
          attempts,
          shown,
          createdAt,
          dueAt,
          finishedAt,
          prunedAt,
          seq,
          failedStep,
          attemptsBegun);
    }
  }

  /**
   * How a job ended.
   *
   * @param result the JSON text that was committed; null unless it is done and was not pruned
   * @param customId from the payload of a job that has no result
   */
  public record Result(
      long seq,
      String id,
      JobState state,
      boolean pruned,
      @Nullable String result,
      @Nullable String error,
      @Nullable String customId) {
    public Result withError(@Nullable String shown) {
      return new Result(seq, id, state, pruned, result, shown, customId);
    }
  }

  public record Match(String queue, @JsonUnwrapped JobSummary job) {}

  private final Ledger ledger;

  public Listings(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Up to {@code limit} jobs in those {@code states}. Start after 0. */
  public Page<JobSummary> page(
      Scope scope, List<JobState> states, Order order, long after, int limit) {
    boolean latestFirst = order == Order.NEWEST;
    Parameters page =
        scope
            .parameters()
            .words("states", states, each -> each)
            .with("latestFirst", latestFirst)
            .with("after", latestFirst && after == 0 ? Long.MAX_VALUE : after)
            .with("limit", limit + 1);
    return Page.of(Row.allAs(JobSummary.class, ledger.run(LIST, page)), limit, JobSummary::seq);
  }

  /** The same for those of a job's latest children that are in the scope's queue, oldest first. */
  public Page<JobSummary> children(
      Scope scope,
      String parentQueue,
      String parentId,
      List<JobState> states,
      long after,
      int limit) {
    Parameters page =
        scope
            .parameters()
            .with("parentQueue", parentQueue)
            .with("parentId", parentId)
            .words("states", states, each -> each)
            .with("after", after)
            .with("limit", limit + 1);
    return Page.of(Row.allAs(JobSummary.class, ledger.run(CHILDREN, page)), limit, JobSummary::seq);
  }

  /** Those of the jobs that exist. */
  public Map<String, JobSummary> byId(String queue, List<String> ids) {
    return ledger.run(SUMMARIES, Parameters.keys(queue, ids)).stream()
        .map(row -> row.as(JobSummary.class))
        .collect(Collectors.toMap(JobSummary::id, job -> job, (first, same) -> first));
  }

  /** With a {@code tenant}, only that one's job counts. */
  public boolean exists(String queue, String id, @Nullable String tenant) {
    return ledger.run(TENANT, new Parameters().with("queue", queue).with("id", id)).stream()
        .anyMatch(row -> tenant == null || tenant.equals(row.textOrNull("tenant")));
  }

  /** A page of the jobs in those finished {@code states}. The last page is an empty one. */
  public Page<Result> results(Scope scope, List<JobState> states, long after) {
    Parameters page =
        scope
            .parameters()
            .words("states", states, each -> each)
            .with("after", after)
            .with("bytes", RESULT_PAGE_BYTES);
    List<Row> rows = ledger.run(RESULTS, page);
    return new Page<>(Row.allAs(Result.class, rows), lastSeq(rows));
  }

  /** Jobs whose id starts with {@code prefix}, by id, so that an exact match comes first. */
  public List<Match> byIdPrefix(
      String prefix, List<String> queues, @Nullable String tenant, int limit) {
    Parameters search =
        new Parameters()
            .with("prefix", prefix)
            .with("tenant", Objects.toString(tenant, ""))
            .texts("queues", queues, queue -> queue)
            .with("limit", limit);
    return Row.allAs(Match.class, ledger.run(SEARCH, search));
  }

  /**
   * The ids of unfinished jobs that {@code actor} submitted. A page may be empty, and have a next.
   */
  public Page<String> unfinishedOf(String actor, String queue, long after) {
    List<Row> rows =
        ledger.run(SUBMITTERS, new Parameters().with("queue", queue).with("after", after));
    return new Page<>(
        rows.stream()
            .filter(row -> actor.equals(row.textOrNull("submitted_by")))
            .map(row -> row.text("id"))
            .toList(),
        lastSeq(rows));
  }

  private static @Nullable Long lastSeq(List<Row> rows) {
    return rows.isEmpty() ? null : rows.get(rows.size() - 1).number("seq");
  }
}
