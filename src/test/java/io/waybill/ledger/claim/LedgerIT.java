package io.waybill.ledger.claim;

import static io.waybill.support.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.job.Claim;
import io.waybill.job.JobState;
import io.waybill.job.StepTable;
import io.waybill.job.Wait;
import io.waybill.job.delivery.Envelope;
import io.waybill.job.delivery.PublishOutcome;
import io.waybill.job.payload.Format;
import io.waybill.job.submit.NewJob;
import io.waybill.ledger.claim.QueueLedger.Answer;
import io.waybill.ledger.claim.QueueLedger.Commit;
import io.waybill.ledger.control.Interventions;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Schema;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.db.Transaction;
import io.waybill.ledger.dispatch.Dispatches;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.removal.Pruner;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.submit.Submissions;
import io.waybill.ledger.submit.Submissions.Novelty;
import io.waybill.ledger.submit.Submissions.Start;
import io.waybill.ledger.submit.Submissions.Stored;
import io.waybill.ledger.submit.Submissions.Waiting;
import io.waybill.ledger.waits.ParkingLedger.Parked;
import io.waybill.ledger.waits.ParkingLedger.Place;
import io.waybill.ledger.waits.Waits;
import io.waybill.ledger.workers.Lapses;
import io.waybill.ledger.workers.Presence;
import io.waybill.runtime.Progress;
import io.waybill.support.Database;
import io.waybill.support.Fault;
import io.waybill.support.PostgresProxy;
import io.waybill.support.Servers;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.postgresql.ds.PGSimpleDataSource;

/** The schema and its statements, with no broker. */
class LedgerIT {
  private static final Duration LAPSE = Duration.ofSeconds(15);
  private static final long JUDGE = 99;

  private final Database db = Servers.shared().freshDatabase();
  private final Ledger ledger = Ledger.at(db.url());
  private final Lapses lapses = new Lapses(ledger, JUDGE, LAPSE);
  private long tokens;

  @AfterEach
  void close() {
    ledger.close();
    db.close();
  }

  @Test
  void workersThatStartTogetherMigrateOnce() {
    Executor threads = task -> new Thread(task).start();

    Stream.generate(() -> CompletableFuture.runAsync(new Schema(ledger)::migrate, threads))
        .limit(6)
        .toList()
        .forEach(CompletableFuture::join);

    assertThat(db.number("select count(version) from waybill.migration")).isEqualTo(Schema.VERSION);
  }

  @Test
  void ledgerOfANewerReleaseIsRefused() {
    prepare();
    db.execute("update waybill.migration set version = '99' where version = '4'");

    assertThatThrownBy(new Schema(ledger)::migrate).hasMessageContaining("has version 99");
  }

  @Test
  void loginIsBoundedByItsSocketAndLeavesUsersStatementsUnbounded() throws Exception {
    try (PostgresProxy proxy = new PostgresProxy(db.url());
        Ledger distant = Ledger.at(proxy.url())) {
      try (Connection connection = distant.userDataSource().getConnection()) {
        assertThat(connection.getNetworkTimeout()).isZero();
        assertThat(distant.userDataSource().unwrap(PGSimpleDataSource.class).getUrl())
            .doesNotContain("loginTimeout");
      }
      try (Fault silent = proxy.holdAll()) {
        assertThatThrownBy(new Schema(distant)::version).hasMessageContaining("cannot reach");
      }
    }
  }

  @Test
  void schemaRefusesImpossibleRows() {
    prepare("a");

    for (String state : List.of("pending", "running", "done", "dead", "queued", "lost")) {
      assertThatThrownBy(
              () -> db.execute("update waybill.live set state = ?, dispatch_at = null", state))
          .hasStackTraceContaining("violates check constraint");
    }
  }

  @Test
  void sqlSubmitJoinsTheCallersTransactionAndKnowsItsJobs() throws Exception {
    prepare("java");
    try (Connection connection = db.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      statement.execute("select waybill.submit('q', 'rolled-back', '1')");
      connection.rollback();
    }

    assertThat(sqlSubmit("q", "a", "{\"x\": 1, \"y\": 2}")).isEqualTo("t");
    assertThat(sqlSubmit("q", "a", "{\"y\":2,\"x\":1}")).isEqualTo("f");
    assertThat(sqlSubmit("q", "java", "{\"n\": 1}")).isEqualTo("f");
    assertThat(sqlSubmit("q", "deep", "[".repeat(200) + "1" + "]".repeat(200))).isEqualTo("t");
    assertThatThrownBy(() -> sqlSubmit("q", "a", "2")).hasStackTraceContaining("other content");
    assertThatThrownBy(() -> sqlSubmit("typo", "a", "2"))
        .hasStackTraceContaining("known queues: q");
    assertThatThrownBy(() -> sqlSubmit("q", "é".repeat(128), "2"))
        .hasStackTraceContaining("255 bytes");
    assertThatThrownBy(() -> sqlSubmit("q", "b", "[".repeat(201) + "]".repeat(201)))
        .hasStackTraceContaining("nested deeper");
    assertThat(db.column("select id from waybill.jobs order by seq"))
        .containsExactly("java", "a", "deep");
  }

  @Test
  void staleMessageClaimsNoParkedJobEvenIfItsTimeIsUp() {
    prepare("a");
    park(claim("a"), new Wait(Wait.Kind.TIME, "", Duration.ZERO), 0);

    assertThat(ask("a"))
        .isInstanceOfSatisfying(
            Answer.Found.class,
            found -> assertThat(found.known().state()).isEqualTo(JobState.PARKED));
    assertThat(lease(Dispatches.due("q", false))).hasSize(1);
    assertThat(claim("a").resumes()).isTrue();
  }

  @Test
  void parentThatIsAboutToDieOfAChildLooksAgainIfThatIsReplayed() {
    prepare("a");
    Interventions operator = new Interventions(ledger);
    park(claim("a"), new Wait(Wait.Kind.CHILDREN, "q", null), 1);
    List<String> child = db.column("select id from waybill.jobs where parent_seq is not null");
    operator.cancel("q", child, "test");
    new Waits(ledger).end();
    Claim dying = claim("a");

    operator.replay("q", child, false, "test");

    var death = new Dispositions.Ending(dying.seq(), 1, dying.token(), "refused", "its child");
    assertThat(new Dispositions(ledger, 1).end(List.of(death))).containsExactly(false);
    assertThat(db.column("select state from waybill.jobs where id = 'a'"))
        .containsExactly("pending");
  }

  @Test
  void replayedChildOfAnEarlierWaitHoldsUpNoLaterOneAndStaysAChild() {
    prepare("a");
    Interventions operator = new Interventions(ledger);
    Wait forChildren = new Wait(Wait.Kind.CHILDREN, "q", null);
    park(claim("a"), forChildren, 1);
    List<String> child = db.column("select id from waybill.jobs where parent_seq is not null");
    operator.cancel("q", child, "test");
    new Waits(ledger).end();

    Claim goesOn = claim("a");
    db.execute("update waybill.parked set passed = true");
    operator.replay("q", child, false, "test");
    park(goesOn, forChildren, 0);
    assertThat(new Waits(ledger).end().due()).isOne();

    cancelAndReplay(child.get(0));
    operator.cancel("q", child, "test");
    assertThat(
            new Pruner(ledger).prune(new Queues(ledger).all(), Duration.ZERO, false, Progress.NONE))
        .isZero();
  }

  @Test
  void idThatComesTwiceInOneBatchIsStoredOnceWithItsFirstContent() {
    prepare();

    List<Stored> stored =
        new Submissions(ledger)
            .store(
                "q",
                List.of(job("a", "1"), job("a", "1.0"), job("a", "2"), job("NULL", "3")),
                "test",
                Start.PENDING,
                Waiting.FREELY);

    assertThat(stored)
        .extracting(Stored::novelty)
        .containsExactly(Novelty.NEW, Novelty.KNOWN, Novelty.CONFLICT, Novelty.NEW);
    assertThat(db.column("select id || payload::text from waybill.jobs order by seq"))
        .containsExactly("a1", "NULL3");
  }

  @Test
  void claimLapsesOnlyWhenNoHeartbeatNamesItAndTheJudgeHasBeenBackForALapse() {
    prepare("named", "forgotten");
    Claim named = claim("named");
    Claim forgotten = claim("forgotten");
    beat(1, named.token());
    beat(JUDGE);
    db.execute("update waybill.live set started_at = now() - interval '1 minute'");

    assertThat(lapses.endClaims()).as("the judge has only just come").isEmpty();
    steadyJudge();
    db.execute("update waybill.worker set seen_at = now() - interval '10s' where id = ?", JUDGE);
    assertThat(lapses.endClaims()).as("the judge is away").isEmpty();
    beat(JUDGE);
    assertThat(lapses.endClaims()).as("the judge is only just back").isEmpty();
    steadyJudge();

    assertThat(lapses.endClaims()).containsEntry("q", 1L);
    assertThat(done(named, forgotten))
        .hasExactlyElementsOfTypes(Commit.Held.class, Commit.Fenced.class);
  }

  @Test
  void suspectsGoOutOneAtATimeAndTheFourthInterruptionIsFatal() {
    prepare("poison", "bystander");
    for (int crash = 0; crash < 2; crash++) {
      claim("poison");
      claim("bystander");
      crash();
    }
    assertThat(ask("poison")).as("a stale redelivery").isInstanceOf(Answer.Found.class);

    assertThat(lapses.letOutSuspect()).isTrue();
    claim("poison");
    assertThat(lapses.letOutSuspect()).isFalse();
    assertThat(ask("bystander")).isInstanceOf(Answer.Found.class);
    crash();

    assertThat(lapses.letOutSuspect()).isTrue();
    assertThat(ask("poison")).isInstanceOf(Answer.Found.class);
    done(claim("bystander"));
    assertThat(lapses.letOutSuspect()).isTrue();
    claim("poison");
    crash();

    assertThat(
            db.column(
                "select concat(state, failures, error) from waybill.jobs where id = 'poison'"))
        .singleElement()
        .asString()
        .startsWith("dead0interrupted 4 times");
  }

  @Test
  void suspectsOfQueuesThatShareAWorkerTakeTurnsToo() {
    prepare("a");
    for (String queue : List.of("same-worker", "other-worker")) {
      new Queues(ledger).register(queue, Format.JSON, true, null);
      sqlSubmit(queue, "a", "1");
    }
    beat(1);
    db.execute("update waybill.worker set queues = '{q,same-worker}'");
    db.execute(
        "update waybill.live set suspicion = 2, due_at = 'infinity', dispatch_at = 'infinity'");

    assertThat(Stream.generate(lapses::letOutSuspect).limit(3)).containsExactly(true, true, false);

    assertThat(db.column("select queue from waybill.jobs where due_at is null"))
        .containsExactly("same-worker");
  }

  @Test
  void leaseBuriesWhatHasExpiredOrNoBrokerWouldTakeAndLeasesTheRest() {
    prepare("expired", "oversized", "fit");
    db.execute("update waybill.live set expires_at = now() where seq = 1");
    db.execute("update waybill.job set size = 17000000 where id = 'oversized'");

    assertThat(lease(Dispatches.due("q", false)))
        .extracting(Dispatches.Dispatch::id)
        .containsExactly("fit");

    assertThat(db.column("select id from waybill.jobs where state = 'dead' and error is not null"))
        .containsExactlyInAnyOrder("expired", "oversized");
  }

  @Test
  void cancelTakesAJobThatDiesWhileItWaitsForIt() {
    prepare("a");
    Claim claim = claim("a");
    CompletableFuture<Map<String, Long>> cancelled;
    try (Transaction dying = ledger.begin()) {
      new Dispositions(ledger, 1)
          .end(List.of(new Dispositions.Ending(claim.seq(), 1, claim.token(), "dead", "no")));
      cancelled =
          CompletableFuture.supplyAsync(
              () -> new Interventions(ledger).cancel("q", List.of("a"), "test"));
      eventually(
          () ->
              assertThat(
                      db.number(
                          "select count(*) from pg_stat_activity where usename = user and wait_event_type = 'Lock'"))
                  .isOne());
      dying.commit();
    }

    assertThat(cancelled.join()).containsOnlyKeys("a");
    assertThat(db.column("select state from waybill.jobs")).containsExactly("cancelled");
  }

  @Test
  void storedBatchGoesToOneTakerOrIsMadeDueWhenItsQueueBacksOff() {
    prepare();
    for (String id : List.of("a", "a", "b")) {
      new Submissions(ledger)
          .store("q", List.of(job(id, "1")), "test", Start.BATCHED, Waiting.FREELY);
    }
    assertThat(db.number("select count(*) from waybill.lease"))
        .as("none for a duplicate")
        .isEqualTo(2);
    Dispatches dispatches = new Dispatches(ledger);
    assertThat(dispatches.endLeases()).isZero();

    List<Dispatches.Dispatch> first = lease(Dispatches.batch("q", 0));
    assertThat(first).extracting(Dispatches.Dispatch::id).containsExactly("a");
    assertThat(lease(Dispatches.batch("q", first.get(0).leasedAtMicros()))).isEmpty();

    db.execute("update waybill.queue set batch = 1");
    assertThat(lease(Dispatches.batch("q", 0))).isEmpty();
    assertThat(dispatches.endLeases()).isOne();
    assertThat(lease(Dispatches.due("q", false)))
        .singleElement()
        .satisfies(job -> assertThat(job.id() + job.number()).isEqualTo("b1"));
  }

  @Test
  void plansMadeForATinyLedgerReadNoMoreOfALargeOne() {
    prepare("seed");
    db.execute("vacuum analyze");
    List<String> ids = IntStream.range(0, 20).mapToObj(i -> "warm-" + i).toList();
    try (Transaction oneConnection = ledger.begin()) {
      ids.forEach(this::runThrough);
      ids.forEach(unused -> cancelAndReplay("seed"));
      store(IntStream.range(0, 5000).mapToObj(i -> job("bulk-" + i, "1")).toList());
      long before = rowsRead();

      runThrough("last");

      assertThat(rowsRead() - before).isBetween(1L, 30L);
      before = rowsRead();

      cancelAndReplay("bulk-7");

      assertThat(rowsRead() - before).isBetween(1L, 30L);
    }
  }

  @Test
  void endOfACallReadsNoneOfTheOthersInFlight() throws SQLException {
    prepare("seed");
    String calls =
        """
        insert into waybill.call (worker, number, claim, started_at, reserved_tokens, attempt,
                                  queue, id, name, model, outcome)
        select 1, n, 1, now(), 1, 1, 'q', 'seed', 'm', '', %s from generate_series(%s) n""";
    db.execute(calls.formatted("'ok'", "1, 2000"));
    db.execute("vacuum analyze");
    db.execute(calls.formatted("null", "2001, 3000"));
    try (Transaction oneConnection = ledger.begin();
        Connection connection = ledger.userDataSource().getConnection();
        Statement statement = connection.createStatement()) {
      statement.execute("set local plan_cache_mode = force_generic_plan");
      long before = rowsRead();

      statement.execute(
          """
          select waybill.end_calls('m', '', 1, 0, 0,
                                   array['(3000,ok,f,t,200,1,,,-1,-1,-1,)'::waybill.ended_call], 0, 0, 8)""");

      assertThat(rowsRead() - before).isBetween(1L, 30L);
      oneConnection.commit();
    }
    assertThat(db.number("select count(*) from waybill.call where outcome is null")).isEqualTo(999);
  }

  private void runThrough(String id) {
    long seq = store(List.of(job(id, "1"))).get(0).seq();
    var leased = lease(Dispatches.own("q", List.of(seq)));
    ledger.run(
        Dispatches.OUTCOMES,
        Dispatches.outcomes(
            "q",
            List.of(
                new Dispatches.Published(leased.get(0), "c", 1, new PublishOutcome.Confirmed()))));
    QueueLedger.Request request =
        new QueueLedger.Request(
            id, new Envelope(id, "1".getBytes(UTF_8), 1, null), ++tokens, "c", 1);
    Claim claim = ((Answer.Granted) claims().claimAll(List.of(request)).get(0)).claim();
    assertThat(done(claim)).hasExactlyElementsOfTypes(Commit.Held.class);
  }

  private List<Commit> done(Claim... claims) {
    try {
      return new Dispositions(ledger, 1)
          .done(
              Stream.of(claims)
                  .map(claim -> new QueueLedger.Done(claim, new byte[] {'1'}, false))
                  .toList(),
              results -> ledger.run(Sql.of(Dispositions.class, "done"), results));
    } catch (Exception e) {
      throw new AssertionError(e);
    }
  }

  private List<Dispatches.Dispatch> lease(Dispatches.Lease lease) {
    return Dispatches.leased(ledger.run(lease.sql(), lease.parameters()));
  }

  private List<Stored> store(List<NewJob> jobs) {
    return new Submissions(ledger).store("q", jobs, "test", Start.PENDING, Waiting.FREELY);
  }

  private void cancelAndReplay(String id) {
    Interventions operator = new Interventions(ledger);
    assertThat(operator.cancel("q", List.of(id), "test")).containsOnlyKeys(id);
    assertThat(operator.replay("q", List.of(id), false, "test")).containsOnlyKeys(id);
    assertThat(new Listings(ledger).byId("q", List.of(id))).containsOnlyKeys(id);
  }

  private long rowsRead() {
    try (Connection connection = ledger.userDataSource().getConnection();
        Statement statement = connection.createStatement();
        var row =
            statement.executeQuery(
                "select sum(pg_stat_get_xact_tuples_returned(oid)) from pg_class"
                    + " where relnamespace = 'waybill'::regnamespace")) {
      row.next();
      return row.getLong(1);
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  private void prepare(String... ids) {
    new Schema(ledger).migrate();
    new Queues(ledger).register("q", Format.JSON, true, null);
    store(Stream.of(ids).map(id -> job(id, "{\"n\":1}")).toList());
  }

  private String sqlSubmit(String queue, String id, String json) {
    return db.column("select waybill.submit(?, ?, ?::jsonb)", queue, id, json).get(0);
  }

  private StoredQueue claims() {
    return new StoredQueue(ledger, "q", 1, new Receipts(ledger), queue -> Format.JSON);
  }

  private Answer ask(String id) {
    Envelope envelope = new Envelope(id, "{\"n\":1}".getBytes(UTF_8), 0, null);
    return claims().claim(new QueueLedger.Request(id, envelope, ++tokens, "c", 1)).join();
  }

  private Claim claim(String id) {
    return ((Answer.Granted) ask(id)).claim();
  }

  private void park(Claim claim, Wait wait, int children) {
    Place place =
        new Place(
            new StepTable.Stop("step", wait.kind(), wait.name(), null, null),
            wait,
            new byte[0],
            Collections.nCopies(children, "1".getBytes(UTF_8)),
            null,
            null);
    claims()
        .parking()
        .parkings(all -> ledger.run(Sql.of(Waits.class, "park"), all))
        .apply(new Parked(claim, place, false))
        .join();
  }

  private void beat(long worker, Long... claims) {
    try (Connection connection = db.connect()) {
      Sql.of(Presence.class, "heartbeat")
          .run(
              connection,
              new Parameters()
                  .with("worker", worker)
                  .with("steps", new String[0])
                  .with("prefetches", new long[0])
                  .with("name", "w")
                  .with("blocked", "")
                  .with("version", Schema.VERSION)
                  .with("lapse", LAPSE.toMillis())
                  .with("claims", claims)
                  .with("queues", new String[0])
                  .with("waiting", new long[0])
                  .with("troubles", new String[0]));
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  private void steadyJudge() {
    beat(JUDGE);
    db.execute("update waybill.worker set steady_since = now() - interval '1 minute'");
  }

  private void crash() {
    steadyJudge();
    db.execute("update waybill.live set started_at = now() - interval '1 minute'");
    assertThat(lapses.endClaims()).isNotEmpty();
  }

  private static NewJob job(String id, String json) {
    return new NewJob(id, json.getBytes(UTF_8));
  }
}
