package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.WaybillHeaders;
import io.waybill.support.Fault;
import io.waybill.support.Frame.Kind;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.apache.camel.Processor;
import org.apache.camel.builder.Builder;
import org.apache.camel.model.RouteDefinition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The user's SQL and follow-up jobs commit with the result, exactly once, or not at all. */
class OnCommitIT {
  private static final String JDBC = "jdbc:waybill?useHeadersAsParameters=true";
  private static final String INSERT = "insert into note values (:?CamelWaybillJobId, :?result)";

  @RegisterExtension final Rig rig = new Rig();
  private final Gates step = new Gates();
  private final String next = rig.anotherQueue();

  @BeforeEach
  void createTable() {
    rig.db.execute("create table note (id text, result text)");
  }

  @Test
  void rowAndFollowUpCommitWithTheResult() {
    start("", route -> {});

    try (Fault uncommitted = rig.sql.hold("convert_from(result")) {
      rig.submit("a", "{}");
      step.open("a");
      uncommitted.awaitHit();
      assertNothingWasWritten();
    }

    eventually(() -> assertThat(rig.count("done")).isEqualTo(2));
    assertThat(notes()).containsExactly("a: result of a");
    assertThat(rig.db.column("select id || result_text from waybill.jobs where queue = ?", next))
        .containsExactly("after-a{\"n\":1}");
  }

  @Test
  void failureRollsEverythingBackAndIsAFailedAttempt() {
    start(
        "&maxAttempts=2&backoff=10ms",
        route -> route.throwException(new IllegalStateException("no right")));

    rig.submit("a", "{}");
    step.open("a");

    rig.awaitState("a", "dead");
    assertThat(rig.job("a", "attempts || error")).isEqualTo("2IllegalStateException: no right");
    assertNothingWasWritten();
  }

  @Test
  void swallowedSqlErrorIsNoSuccess() {
    start(
        "&maxAttempts=1",
        route ->
            route
                .doTry()
                .setBody(Builder.constant("select 1 / 0"))
                .to(JDBC)
                .doCatch(SQLException.class)
                .setBody(Builder.constant("swallowed")));

    rig.submit("a", "{}");
    step.open("a");

    rig.awaitState("a", "dead");
    assertThat(rig.job("a", "error")).contains("transaction is aborted");
    assertThat(rig.wire.frames(frame -> frame.is(Kind.ACK) && frame.queue().equals(rig.queue)))
        .isEmpty();
    assertNothingWasWritten();
  }

  @Test
  void stepsThatWouldChangeThreadsStayInTheTransaction() {
    start(
        "&maxAttempts=1",
        route -> {
          route
              .split(Builder.constant("1,2,3"))
              .parallelProcessing()
              .setBody(Builder.constant(INSERT))
              .to(JDBC)
              .end();
          route
              .threads(2)
              .setBody(Builder.constant(INSERT))
              .to(JDBC)
              .throwException(new IllegalStateException("late"));
        });

    rig.submit("a", "{}");
    step.open("a");

    rig.awaitState("a", "dead");
    assertThat(rig.job("a", "error")).contains("late");
    assertNothingWasWritten();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sql:insert into note (id, result) values (:#CamelWaybillJobId, :#nothing)",
        "sql:insert into note (id) values (:#id)?batch=true",
        "sql:insert into note (id) values ('a')?keys",
        "jdbc:waybill",
        JDBC
      })
  void firstStatementOfAnyFormHasTheTransactionsSettings(String uri) {
    rig.db.execute("alter role current_user set default_transaction_isolation = serializable");
    rig.db.execute("alter role current_user set lock_timeout = '5s'");
    rig.db.execute(
        """
        alter table note add seen text default concat_ws(' ',
          current_setting('transaction_isolation'), current_setting('statement_timeout'),
          current_setting('lock_timeout'), current_setting('idle_in_transaction_session_timeout'),
          current_setting('enable_seqscan'))""");
    Object body =
        uri.startsWith("sql:")
            ? List.of(Map.of("id", "a"))
            : "insert into note (id, result) values ('a', 'why?') -- and who?";
    rig.start(
        routes -> {
          routes
              .from("direct:store")
              .process(exchange -> exchange.getMessage().setHeader("nothing", null))
              .setHeader("CamelSqlRetrieveGeneratedKeys", routes.constant(uri.endsWith("?keys")))
              .process(exchange -> exchange.getMessage().setBody(body))
              .to(uri.replace("?keys", ""));
          routes.from(rig.uri("onCommit=direct:store&maxAttempts=1")).process(step.open("a"));
        });

    rig.submit("a", "{}");

    rig.awaitState("a", "done");
    assertThat(rig.db.column("select id || ' ' || seen from note"))
        .containsExactly("a read committed 30s 15s 20s on");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void batchCommitsNothingByItself(boolean generatedKeys) {
    start(
        "&maxAttempts=1",
        route ->
            route
                .setHeader("CamelSqlRetrieveGeneratedKeys", Builder.constant(generatedKeys))
                .process(exchange -> exchange.getMessage().setBody(List.of(Map.of("id", "b"))))
                .to("sql:insert into note (id) values (:#id)?batch=true")
                .throwException(new IllegalStateException("late")));

    rig.submit("a", "{}");
    step.open("a");

    rig.awaitState("a", "dead");
    assertThat(rig.job("a", "error")).contains("late");
    assertNothingWasWritten();
  }

  @Test
  void beanCanUseItsFirstStatementAgainAndChangeAValueThatItHasSet() {
    Processor writes =
        exchange -> {
          DataSource source =
              exchange.getContext().getRegistry().lookupByNameAndType("waybill", DataSource.class);
          try (Connection connection = source.getConnection();
              PreparedStatement insert =
                  connection.prepareStatement("insert into note values (?, ?::text)")) {
            insert.setString(1, "first");
            if (Rig.jobId(exchange).equals("again")) {
              insert.setString(2, "x");
              insert.execute();
              insert.setString(1, "second");
              assertThat(insert.executeUpdate()).isOne();
            } else {
              byte[] value = {1};
              insert.setBytes(2, value);
              value[0] = 2;
              insert.execute();
            }
          }
        };
    rig.start(
        routes -> {
          routes.from("direct:store").process(writes);
          routes.from(rig.uri("onCommit=direct:store")).process(exchange -> {});
        });

    rig.submit("again", "{}");
    rig.submit("changed", "{}");

    eventually(
        () ->
            assertThat(notes()).containsExactlyInAnyOrder("first: x", "second: x", "first: \\x01"));
  }

  @Test
  void firstStatementGivesItsOwnRowsAndCount() {
    rig.start(
        routes -> {
          routes
              .from("direct:store")
              .to("sql:insert into note select 'a', n from generate_series(1, 3) n")
              .to("sql:insert into note values ('count', :#CamelSqlUpdateCount)");
          routes
              .from("direct:read")
              .to("sql:select 'seven'?outputType=SelectOne")
              .to("sql:insert into note values ('row', :#${body})");
          routes.from(rig.uri("onCommit=direct:store")).process(step.open("a"));
          routes.from("waybill:" + next + "?onCommit=direct:read").process(exchange -> {});
        });

    rig.submit("a", "{}");
    rig.db.execute("select waybill.submit(?, 'b', '{}')", next);

    eventually(() -> assertThat(notes()).contains("count: 3", "row: seven"));
  }

  @Test
  void moreJobsThanConnectionsEachCommitOnce() {
    rig.set("waybill.db.pool", "2");
    rig.start(
        routes -> {
          routes.from("direct:store").to("sql:insert into note values (:#CamelWaybillJobId, '')");
          routes.from(rig.uri("onCommit=direct:store&concurrency=100")).process(exchange -> {});
        });

    rig.db.execute(
        "select count(waybill.submit(?, n::text, '{}')) from generate_series(1, 300) n", rig.queue);

    eventually(() -> assertThat(rig.count("done")).isEqualTo(300));
    assertThat(notes()).hasSize(300).doesNotHaveDuplicates();
  }

  @Test
  void jobCancelledDuringItsRouteRunsNoOnCommit() {
    Gates inside = new Gates().open("a");
    start("", route -> route.process(inside));
    rig.submit("a", "{}");
    step.awaitRun("a");

    rig.db.execute(
        "select waybill.finish(array_agg(seq), 'cancelled', '{}', null, 'test') from waybill.live");
    step.open("a");

    rig.wire.awaitFrame(frame -> frame.is(Kind.NACK, "a"));
    assertThat(inside.runs()).isEmpty();
  }

  @Test
  void jobCancelledDuringTheTransactionCommitsNothing() {
    Gates inside = new Gates();
    start("", route -> route.process(inside));
    rig.submit("a", "{}");
    step.open("a");
    inside.awaitRun("a");

    rig.db.execute(
        "select waybill.finish(array_agg(seq), 'cancelled', '{}', null, 'test') from waybill.live");
    inside.open("a");

    rig.wire.awaitFrame(frame -> frame.is(Kind.NACK, "a"));
    assertThat(rig.job("a", "state")).isEqualTo("cancelled");
    assertNothingWasWritten();
  }

  @Test
  void lostConnectionAndLostCommitReplyRepeatNeitherTheWorkNorTheRow() {
    Gates inside = new Gates();
    start("", route -> route.process(inside));
    rig.submit("a", "{}");
    step.open("a");
    inside.awaitRun("a");

    rig.sql.cut();
    try (Fault lost = rig.sql.loseCommitReply("insert into note")) {
      inside.open("a");
      lost.awaitHit();
    }

    rig.wire.awaitFrame(frame -> frame.is(Kind.ACK, "a"));
    assertThat(notes()).containsExactly("a: result of a");
    assertThat(step.runs()).containsExactly("a");
    assertThat(rig.job("a", "attempts")).isEqualTo("1");
  }

  @Test
  void tryThatIsStillCommittingWhenItsConnectionIsLostIsNotCommittedBeside() throws Exception {
    rig.db.execute(
        "create function stall() returns trigger language plpgsql as"
            + " 'begin perform pg_advisory_xact_lock_shared(7); return null; end'");
    rig.db.execute(
        "create constraint trigger stall after insert on note initially deferred"
            + " for each row execute function stall()");
    rig.start(
        routes -> {
          routes
              .from("direct:store")
              .setHeader("result", routes.body())
              .setBody(routes.constant(INSERT))
              .to(JDBC);
          routes.from(rig.uri("onCommit=direct:store")).process(step.open("a"));
        });

    try (Connection blocker = rig.db.connect();
        Statement lock = blocker.createStatement()) {
      lock.execute("select pg_advisory_lock(7)");
      rig.submit("a", "{}");
      awaitWaitingFor("advisory");
      rig.sql.cut();
      awaitWaitingFor("transactionid");
    }

    rig.wire.awaitFrame(frame -> frame.is(Kind.ACK, "a"));
    assertThat(notes()).containsExactly("a: result of a");
  }

  @Test
  void anotherDatabasesOutageIsTheJobsFailure() {
    start("&maxAttempts=1", route -> route.throwException(new SQLException("refused", "08001")));

    rig.submit("a", "{}");
    step.open("a");

    rig.awaitState("a", "dead");
  }

  private void start(String options, Consumer<RouteDefinition> then) {
    rig.start(
        routes -> {
          RouteDefinition store = routes.from("direct:store");
          store
              .setHeader("result", routes.body())
              .setBody(routes.constant(INSERT))
              .to(JDBC)
              .setHeader(
                  WaybillHeaders.SUBMIT_ID, routes.simple("after-${header.CamelWaybillJobId}"))
              .setBody(routes.constant("{\"n\": 1}"))
              .to("waybill:" + next);
          then.accept(store);
          routes.from(rig.uri("onCommit=direct:store" + options)).process(step);
          routes.from("waybill:" + next).process(exchange -> {});
        });
  }

  private void awaitWaitingFor(String lock) {
    String waits = "select wait_event from pg_stat_activity where datname = current_database()";
    eventually(() -> assertThat(rig.db.column(waits)).contains(lock));
  }

  private void assertNothingWasWritten() {
    assertThat(notes()).isEmpty();
    assertThat(rig.db.column("select id from waybill.jobs")).containsExactly("a");
  }

  private List<String> notes() {
    return rig.db.column("select id || ': ' || result from note");
  }
}
