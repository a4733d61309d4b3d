package io.waybill.ops;

import static io.waybill.job.JobState.DEAD;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.JobState;
import io.waybill.job.StepTable.Step;
import io.waybill.job.payload.Format;
import io.waybill.ledger.control.Interventions;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Schema;
import io.waybill.ledger.db.Transaction;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.reports.JobSet;
import io.waybill.ledger.reports.Listings.Order;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.ledger.reports.Scope;
import io.waybill.ledger.waits.LostSteps;
import io.waybill.maintenance.Retention;
import io.waybill.ops.access.Reach;
import io.waybill.runtime.Progress;
import io.waybill.support.Database;
import io.waybill.support.Servers;
import java.time.Duration;
import java.util.List;
import java.util.stream.LongStream;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What an operator's questions read of a ledger that has finished many jobs. */
class LongHistoryIT {
  private static final int HISTORY = 50_000;
  private static final int FEW_ROWS = 100;

  private final Database db = Servers.shared().freshDatabase();
  private final Ledger ledger = Ledger.at(db.url());
  private final Operations operations =
      new Operations(
          ledger,
          () -> {
            throw new AssertionError("nothing is published here");
          });
  private final SoftAssertions softly = new SoftAssertions();

  @BeforeEach
  void prepare() {
    new Schema(ledger).migrate();
    new Queues(ledger).register("q", Format.JSON, true, null);
  }

  @AfterEach
  void close() {
    ledger.close();
    db.close();
  }

  @ParameterizedTest(name = "pruned: {0}")
  @ValueSource(booleans = {false, true})
  void nothingThatIsAskedOverAndOverReadsTheHistory(boolean pruned) {
    finishMany(pruned);
    db.execute("select waybill.submit('q', 'new', '1')");
    db.execute("analyze");

    reads(
        "status",
        FEW_ROWS,
        () ->
            assertThat(operations.status().get(0).jobs())
                .containsEntry(JobState.DONE, HISTORY - 5L));
    reads("the metrics' picture", FEW_ROWS, () -> operations.overview().picture(Reach.ALL));
    for (Order order : Order.values()) {
      reads(
          "the dead jobs",
          FEW_ROWS,
          () ->
              assertThat(
                      operations.jobs().list(Reach.ALL, Scope.of("q"), DEAD, order, 0, 100).items())
                  .hasSize(5));
      reads(
          "ten jobs",
          FEW_ROWS,
          () ->
              assertThat(
                      operations
                          .jobs()
                          .list(Reach.ALL, Scope.of("q"), null, order, HISTORY / 2, 10)
                          .items())
                  .hasSize(10));
    }
    reads(
        "causes",
        FEW_ROWS,
        () ->
            assertThat(operations.overview().causes(Reach.ALL, Scope.of("q")).examined())
                .isEqualTo(5));
    reads("show", FEW_ROWS, () -> operations.show("q", "job-77"));
    reads(
        "a search",
        3 * FEW_ROWS,
        () -> assertThat(operations.jobs().search("job-", Reach.ALL).items()).hasSize(50));
    reads("a wait", FEW_ROWS, () -> operations.poller().now(new JobSet("q", LongStream.of(77))));
    // One stretch of 1,000 young jobs tells it that none is old.
    reads(
        "retention",
        pruned ? FEW_ROWS : 2000 + FEW_ROWS,
        new Retention(ledger, Duration.ofDays(7))::runOnce);
    softly.assertAll();
  }

  @Test
  void jobsThatLostTheirStepAreCountedWithoutTheDeadOnesAndOnlyAfterAChange() {
    finishMany(false);
    db.execute("select waybill.submit('q', 'new-' || n, '1') from generate_series(1, 5000) n");
    db.execute("update waybill.live set resumes = true");
    db.execute(
        """
        insert into waybill.parked (job, queue, wake_at, kind, name, step, address, rivals, state)
        select seq, queue, now(), 'signal', id, 'gate', 'waybill-await:${body}', '[]', '' from waybill.job""");
    db.execute("analyze");
    LostSteps lost = new LostSteps(ledger);

    reads(
        "an unchanged route",
        FEW_ROWS,
        () ->
            assertThat(lost.count("q", List.of(new Step("gate", "waybill-await:${body}"))))
                .isEmpty());
    reads(
        "a changed route",
        2 * 5000 + FEW_ROWS,
        () ->
            assertThat(lost.count("q", List.of(new Step("gate", "waybill-await:new-10"))))
                .extracting(LostSteps.Count::jobs)
                .containsExactly(4999L));
    softly.assertAll();
  }

  @Test
  void countsStayRightThroughEveryWayInAndOutOfAFinishedState() {
    Interventions operator = new Interventions(ledger);
    db.execute("select waybill.submit('q', id, '1') from unnest('{a,b,c,d,e}'::text[]) as id");
    List<Runnable> steps =
        List.of(
            () -> commitResult("a"),
            () ->
                db.execute(
                    "select waybill.finish(array(select seq from waybill.job where id in ('b', 'c', 'd')), 'dead', '{}', null, null)"),
            () -> assertThat(operator.cancel("q", List.of("b", "e"), "test")).hasSize(2),
            new QueueStats(ledger)::foldCounts,
            () -> assertThat(operator.replay("q", List.of("c", "e"), false, "test")).hasSize(2),
            () -> assertThat(pruneAll()).isEqualTo(3),
            new QueueStats(ledger)::foldCounts);

    for (Runnable step : steps) {
      step.run();
      operations
          .status()
          .get(0)
          .jobs()
          .forEach(
              (state, jobs) ->
                  assertThat(jobs)
                      .as("%s after step %d", state, steps.indexOf(step))
                      .isEqualTo(
                          db.number(
                              "select count(*) from waybill.jobs where state = ?", "" + state)));
    }
    assertThat(db.column("select state from waybill.finished_count"))
        .containsExactlyInAnyOrder("done", "dead", "cancelled");
  }

  @Test
  void receiptsOfABatchArePrunedOnlyWithItsLastJob() {
    db.execute("select waybill.submit('q', id, '1') from unnest('{a,b}'::text[]) as id");
    db.execute(
        """
        with leased as (update waybill.live set first_leased_at = now() returning seq)
        insert into waybill.receipt_batch
        select now(), now(), 'publish', 'c', array_agg(seq), array_agg(seq) from leased""");

    commitResult("a");
    assertThat(pruneAll()).isOne();
    assertThat(operations.show("q", "b").timeline())
        .anyMatch(each -> each.is("publish", "confirmed"));

    commitResult("b");
    assertThat(pruneAll()).isOne();
    assertThat(db.number("select count(*) from waybill.receipt_batch")).isZero();
  }

  private long pruneAll() {
    return operations.control().prune("q", Duration.ZERO, true, Progress.NONE);
  }

  private void commitResult(String id) {
    db.execute(
        """
        with ended as (
          delete from waybill.live where seq = (select seq from waybill.job where id = ?) returning *)
        insert into waybill.finished (seq, queue, state, due_at, first_leased_at, finished_at,
                                      dispatches, attempts, failures, interruptions, result)
        select seq, queue, 'done', due_at, first_leased_at, now(), 1, 1, 0, 0, '1' from ended""",
        id);
  }

  /** All done, but for five dead ones that lie far apart. Retention leaves those unpruned. */
  private void finishMany(boolean pruned) {
    db.execute(
        """
        with stored as (
          insert into waybill.job (seq, created_at, size, queue, id, digest, payload)
          select nextval('waybill.job_seq'), now() - ?::boolean::int * interval '30 days', 1, 'q', 'job-' || n, '', '1'
          from generate_series(1, ?) as n
          returning seq, created_at, seq % 10000 = 5000 as dead)
        insert into waybill.finished (seq, queue, state, due_at, finished_at, pruned_at, dispatches,
                                      attempts, failures, interruptions, result, error)
        select seq, 'q', case when dead then 'dead' else 'done' end, created_at, created_at,
               case when ? and not dead then now() end, 1, 1, 0, 0,
               case when not dead then '1' end, case when dead then 'broken' end
        from stored""",
        pruned, HISTORY, pruned);
  }

  private void reads(String what, long mostRows, Runnable question) {
    try (Transaction oneConnection = ledger.begin()) {
      long before = rowsRead();
      question.run();
      softly.assertThat(rowsRead() - before).as("rows read for " + what).isBetween(1L, mostRows);
    }
  }

  private long rowsRead() {
    return Database.query(
            ledger.userDataSource(),
            "select sum(pg_stat_get_xact_tuples_returned(oid)) from pg_class"
                + " where relnamespace = 'waybill'::regnamespace",
            row -> row.getLong(1))
        .get(0);
  }
}
