package io.waybill.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.Claim;
import io.waybill.job.JobState;
import io.waybill.job.StepTable;
import io.waybill.job.Wait;
import io.waybill.job.delivery.Accept;
import io.waybill.job.delivery.Envelope;
import io.waybill.job.payload.Format;
import io.waybill.job.retry.RetryPolicy;
import io.waybill.job.worker.WorkerOptions;
import io.waybill.ledger.claim.QueueLedger;
import io.waybill.ledger.claim.Receipts;
import io.waybill.ledger.claim.StoredQueue;
import io.waybill.ledger.control.Cascades;
import io.waybill.ledger.control.Interventions;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Schema;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.db.Transaction;
import io.waybill.ledger.queues.QueueOptions;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.removal.Eraser;
import io.waybill.ledger.reports.Groups;
import io.waybill.ledger.reports.Histories;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Relations;
import io.waybill.ledger.reports.Scope;
import io.waybill.ledger.waits.ParkingLedger.Parked;
import io.waybill.ledger.waits.ParkingLedger.Place;
import io.waybill.ledger.waits.Waits;
import io.waybill.runtime.Progress;
import io.waybill.support.Database;
import io.waybill.support.Patience;
import io.waybill.support.Servers;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Parents with more children than one statement takes, with no broker. */
class LargeFamilyIT {
  private static final int MANY = 2500;

  /** The parent p, its children, and those of its last child. */
  private static final int FAMILY = 1 + 2 * MANY;

  private static final byte[] PAYLOAD = "1".getBytes(UTF_8);
  private static final WorkerOptions ORDERED =
      new WorkerOptions(
          "q",
          1,
          1,
          null,
          new RetryPolicy(1, Duration.ZERO, Duration.ZERO),
          Duration.ofMinutes(1),
          null,
          Format.JSON,
          null,
          null,
          Accept.LEDGER,
          true,
          new WorkerOptions.Sharing(0, true),
          null,
          false,
          null,
          false,
          false);

  private final Database db = Servers.shared().freshDatabase();
  private final Ledger ledger = Ledger.at(db.url());
  private final Interventions operator = new Interventions(ledger);
  private final StoredQueue queue =
      new StoredQueue(ledger, "q", 1, new Receipts(ledger), any -> Format.JSON);
  private final Function<Parked, CompletableFuture<Boolean>> parkings =
      queue.parking().parkings(all -> ledger.run(Sql.of(Waits.class, "park"), all));
  private long claims;
  private String lastChild;

  @BeforeEach
  void prepare() {
    new Schema(ledger).migrate();
    new Queues(ledger).register("q", Format.JSON, true, null);
    db.execute("select waybill.submit('q', 'p', '1')");
    map("p", MANY).join();
    lastChild = db.column("select id from waybill.jobs order by seq desc limit 1").get(0);
    map(lastChild, MANY).join();
  }

  @AfterEach
  void close() {
    ledger.close();
    db.close();
  }

  @Test
  void cancelReplayAndErasureChangeAThousandJobsAtMostInOneTransaction() {
    assertThat(operator.cancel("q", List.of("p"), "test")).containsOnlyKeys("p");
    assertThat(count("cancelled")).isEqualTo(FAMILY);
    assertThat(operator.replay("q", List.of("p"), false, "test")).containsOnlyKeys("p");
    assertThat(count("parked")).isEqualTo(2);
    assertThat(count("pending")).isEqualTo(FAMILY - 2);
    assertThat(new Eraser(ledger, "test", Progress.NONE).jobs(List.of(seq("p")))).isEqualTo(FAMILY);

    assertThat(
            db.number(
                "select max(jobs) from (select count(distinct job) as jobs from waybill.event"
                    + " group by xmin::text) each_transaction"))
        .isLessThanOrEqualTo(1000);
  }

  @Test
  void parentThatIsReplayedWaitsUntilAWorkerHasReplayedItsLastChild() {
    operator.cancel("q", List.of("p"), "test");
    killedAfterItsFirstStatement("replay", false);
    do {
      // Each child that is back ends at once, so no unfinished one keeps its parent waiting.
      db.execute(
          "select waybill.finish(array(select seq from waybill.live where state = 'pending'), 'dead', '{}', null, null)");
      assertThat(new Waits(ledger).end().due()).isZero();
    } while (stepOfAWorker() && count("cancelled") > 0);

    assertThat(count("cancelled")).isZero();
    assertThat(count("parked")).isEqualTo(2);
    assertThat(stepOfAWorker()).isFalse();
  }

  @Test
  void replayStraightAfterAKilledCancelLeavesEveryJobToRun() {
    killedAfterItsFirstStatement("cancel", false);
    stepOfAWorker();
    killedAfterItsFirstStatement("replay", false);
    while (stepOfAWorker()) {
      assertThat(new Waits(ledger).end().due()).isZero();
    }

    assertThat(count("parked")).isEqualTo(2);
    assertThat(count("pending")).isEqualTo(FAMILY - 2);
  }

  @Test
  void cancelThatIsRunAgainCompletesItselfAndStopsAKilledReplay() {
    killedAfterItsFirstStatement("cancel", false);
    assertThat(operator.cancel("q", List.of("p"), "test")).isEmpty();
    assertThat(count("cancelled")).isEqualTo(FAMILY);

    killedAfterItsFirstStatement("replay", false);
    stepOfAWorker();
    operator.cancel("q", List.of("p"), "test");
    assertThat(count("cancelled")).isEqualTo(FAMILY);
    assertThat(db.number("select count(*) from waybill.event where kind = 'replayed'"))
        .isEqualTo(1001);
  }

  @Test
  void childThatIsReplayedAfterItsParentsKilledCancelIsNotCancelledByIt() {
    killedAfterItsFirstStatement("cancel", false);
    assertThat(operator.replay("q", List.of(lastChild), false, "test")).hasSize(1);

    assertThat(stepOfAWorker()).isFalse();
    assertThat(count("pending")).isEqualTo(MANY);
  }

  @Test
  void freshReplaySparesTheChildrenThatItsParentHasMadeSince() {
    db.execute("select waybill.finish(array[?], 'dead', '{}', null, null)", seq("p"));
    killedAfterItsFirstStatement("replay", true);
    map("p", 3).join();
    Patience.until("the last step", () -> !stepOfAWorker());

    assertThat(count("cancelled")).isEqualTo(FAMILY - 1);
    assertThat(count("pending")).isEqualTo(3);
  }

  @Test
  void workerCompletesAnErasureThatWasKilled() {
    ledger.run(
        Sql.of(Eraser.class, "erase"),
        new Parameters().with("seqs", new long[] {seq("p")}).with("actor", "killed"));
    Patience.until("the last step", () -> !stepOfAWorker());

    assertThat(db.number("select count(payload_bytes) from waybill.jobs")).isZero();
  }

  @Test
  void showCountsTheLatestChildrenAndEveryDescendantsCostAcrossPages() {
    db.execute(
        """
        insert into waybill.call (worker, number, queue, id, name, model, attempt, claim, cost,
                                  started_at, reserved_tokens)
        select 1, seq, queue, id, 'm', 'm', 1, 1, 1, now(), 0 from waybill.jobs
        """);
    operator.cancel("q", List.of(lastChild), "test");

    Relations relations = new Histories(ledger).relations("q", "p");
    assertThat(relations.cost()).isEqualByComparingTo("" + FAMILY);
    assertThat(relations.children().jobs())
        .containsEntry(JobState.PENDING, MANY - 1L)
        .containsEntry(JobState.CANCELLED, 1L);
  }

  @Test
  void sleepAndShortListAreNotHeldUpWhileALongListIsStored() throws Exception {
    db.execute("select waybill.submit('q', id, '1') from unnest('{long,short,sleeps}'::text[]) id");
    db.execute(
        """
        create function hold() returns trigger language plpgsql as
          'begin perform pg_advisory_xact_lock(1); return new; end';
        create trigger hold before insert on waybill.job for each row when (new.place = 2000)
          execute function hold()
        """);
    try (Connection holder = db.connect();
        Statement statement = holder.createStatement()) {
      statement.execute("select pg_advisory_lock(1)");
      CompletableFuture<Boolean> longList = map("long", MANY);
      CompletableFuture<Boolean> shortList = map("short", 3);
      CompletableFuture<Boolean> sleep =
          park("sleeps", new Wait(Wait.Kind.TIME, "", Duration.ofMillis(1)), 0);

      Patience.until("both to park", () -> shortList.isDone() && sleep.isDone());
      assertThat(List.of(shortList.join(), sleep.join())).containsOnly(true);
      assertThat(longList).isNotDone();
      statement.execute("select pg_advisory_unlock(1)");
      assertThat(longList.join()).isTrue();
    }
  }

  @Test
  void parentLearnsHowItsChildrenEndedWithoutReadingThoseThatAreDone() {
    String children = "select seq from waybill.jobs where parent_seq = " + seq("p");
    db.execute(
        "select waybill.finish(array("
            + children
            + "), 'dead', '{}', null, null);"
            + "update waybill.finished set state = 'done', result = '1' where seq in ("
            + children
            + " and child_index not in (7, 2000))");
    db.execute("vacuum waybill.live, waybill.finished");
    Parameters parent =
        new Parameters()
            .with("queue", "q")
            .with("steps", new String[0])
            .with("seqs", new long[] {seq("p")})
            .with("stages", new long[] {1})
            .with("rooms", new long[] {0});

    try (Transaction measured = ledger.begin()) {
      long before = rowsRead();
      Row wait = ledger.run(Sql.of(Waits.class, "read-parked"), parent).get(0);
      assertThat(rowsRead() - before).isLessThan(100);
      assertThat(
              List.of(wait.number("children"), wait.number("failed"), wait.number("first_failed")))
          .containsExactly((long) MANY, 2L, 7L);
      measured.commit();
    }
  }

  @Test
  void changeOfOrderLinesUpALongBacklogAPageAtATime() {
    db.execute(
        "select count(waybill.submit('q', 't' || n, '1', tenant => 'acme')) from generate_series(1, ?) n",
        MANY);
    new QueueOptions(ledger, 1).set(ORDERED);

    assertThat(db.column("select count(*) from waybill.live where turn = 2 group by cmin::text"))
        .hasSizeGreaterThan(1);
    assertThat(db.number("select count(*) from waybill.live where turn = 2")).isEqualTo(MANY);
  }

  @Test
  void groupsUnfinishedAndFailedMembersAreFoundWithoutReadingThoseThatAreDone() {
    db.execute(
        "select count(waybill.submit('q', n::text, '1', in_group => 'g')) from generate_series(1, ?) n",
        MANY);
    db.execute(
        """
        select waybill.finish(array(select seq from waybill.jobs where group_name = 'g' and id <> 'g/9'), 'dead', '{}', null, null);
        update waybill.finished set state = 'done', result = '1'
        where seq not in (select seq from waybill.jobs where id in ('g/7', 'g/2000'))
        """);
    db.execute("vacuum waybill.live, waybill.finished");
    Scope group = new Groups(ledger).scope("q", "g", null).orElseThrow();
    List<JobState> states = List.of(JobState.PENDING, JobState.DEAD, JobState.CANCELLED);

    try (Transaction measured = ledger.begin()) {
      long before = rowsRead();
      assertThat(new Listings(ledger).page(group, states, Listings.Order.OLDEST, 0, 10).items())
          .extracting(Listings.JobSummary::id)
          .containsExactly("g/7", "g/9", "g/2000");
      assertThat(rowsRead() - before).isLessThan(100);
      measured.commit();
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

  private void killedAfterItsFirstStatement(String command, boolean fresh) {
    Parameters parameters =
        new Parameters()
            .with("queue", "q")
            .with("ids", new String[] {"p"})
            .with("actor", "killed")
            .with("fresh", fresh)
            .with("onlyDead", false);
    assertThat(ledger.run(Sql.of(Interventions.class, command), parameters)).hasSize(1);
  }

  private boolean stepOfAWorker() {
    db.execute("update waybill.cascade set attended_until = '-infinity'");
    return new Cascades(ledger).stepAbandoned();
  }

  private CompletableFuture<Boolean> map(String id, int children) {
    return park(id, new Wait(Wait.Kind.CHILDREN, "q", null), children);
  }

  private CompletableFuture<Boolean> park(String id, Wait wait, int children) {
    var request = new QueueLedger.Request(id, new Envelope(id, PAYLOAD, 0, null), ++claims, "c", 1);
    Claim claim = ((QueueLedger.Answer.Granted) queue.claim(request).join()).claim();
    Place place =
        new Place(
            new StepTable.Stop("step", wait.kind(), wait.name(), null, null),
            wait,
            PAYLOAD,
            Collections.nCopies(children, PAYLOAD),
            null,
            null);
    return parkings.apply(new Parked(claim, place, false));
  }

  private long seq(String id) {
    return db.number("select seq from waybill.jobs where id = ?", id);
  }

  private long count(String state) {
    return db.number("select count(*) from waybill.jobs where state = ?", state);
  }
}
