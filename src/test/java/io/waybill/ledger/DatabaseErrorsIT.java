package io.waybill.ledger;

import static io.waybill.support.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.runtime.Halt;
import io.waybill.support.Frame.Kind;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import io.waybill.worker.Node;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.camel.CamelContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An error that waiting cannot mend fails one job or halts the worker; any other costs nothing. */
class DatabaseErrorsIT {
  private static final String ON_COMMIT = "&onCommit=direct:store";

  @RegisterExtension final Rig rig = Rig.withNoLedger();
  private final Gates step = new Gates();

  @Test
  void resultThatOverrunsTheStatementTimeoutFailsOnlyItsJob() {
    Halt halt = startWithStatementTimeout();
    beforeEachResult("if new.result::text ~ 'slow' then perform pg_sleep(60); end if");
    run("slow", "a", "b");

    step.open("slow", "a", "b");

    rig.awaitState("slow", "dead");
    rig.awaitState("a", "done");
    rig.awaitState("b", "done");
    assertThat(rig.job("slow", "error")).contains("statement timeout");
    assertThat(halt.cause()).isEmpty();
  }

  @Test
  void resultThatOutlastsTheSocketsTimeoutIsNoOutage() {
    rig.set("waybill.db.url", rig.sql.url() + "?socketTimeout=2");
    start("", "select 1");
    beforeEachResult("perform pg_sleep(60)");
    run("slow");

    step.open("slow");

    rig.awaitState("slow", "dead");
  }

  @Test
  void resultThatWaitsForALockOutlastsTheStatementTimeout() throws SQLException {
    startWithStatementTimeout();
    run("a");

    try (Connection other = rig.db.connect();
        Statement statement = other.createStatement()) {
      other.setAutoCommit(false);
      statement.execute("set statement_timeout = 0; lock " + results() + " in exclusive mode");
      step.open("a");
      statement.execute("select pg_sleep(4)");
    }

    rig.awaitState("a", "done");
    assertThat(step.runs()).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ON_COMMIT})
  void cancelledStatementsCostNoResult(String options) {
    start(options, "select 1");
    rig.db.execute("create sequence tries");
    beforeEachResult(
        "if nextval('tries') <= 4 then perform pg_cancel_backend(pg_backend_pid()), pg_sleep(60);"
            + " end if");
    run("a");

    step.open("a");

    rig.awaitState("a", "done");
    assertThat(step.runs()).containsExactly("a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ON_COMMIT})
  void missingColumnHaltsTheWorkerAndFailsNoJob(String options) {
    Halt halt = start(options, "select 1");
    run("a");
    rig.db.execute("alter table " + results() + " rename result to mislaid");

    step.open("a");

    eventually(() -> assertThat(halt.cause().orElse("")).contains("result", "does not exist"));
    rig.db.execute("select pg_sleep(1)");
    assertThat(rig.job("a", "state")).isEqualTo("running");
    assertThat(rig.job("a", "error")).isNull();
    assertThat(rig.wire.frames(frame -> frame.is(Kind.ACK) || frame.is(Kind.NACK))).isEmpty();
  }

  @Test
  void idleWorkerHaltsWhenItsLedgerIsDropped() {
    Halt halt = start("", "select 1");

    eventually(() -> rig.db.execute("alter schema waybill rename to mislaid"));

    eventually(() -> assertThat(halt.cause().orElse("")).contains("does not exist"));
  }

  @Test
  void missingColumnInTheUsersOwnSqlFailsOnlyTheJob() {
    Halt halt = start(ON_COMMIT, "select mislaid");
    run("a");

    step.open("a");

    rig.awaitState("a", "dead");
    assertThat(halt.cause()).isEmpty();
  }

  @Test
  void missingColumnInTheUsersDeferredTriggerFailsOnlyTheJob() {
    rig.db.execute("create table note (id text)");
    rig.db.execute(
        "create function mistaken() returns trigger language plpgsql as 'begin perform mislaid; end'");
    rig.db.execute(
        "create constraint trigger mistaken after insert on note initially deferred"
            + " for each row execute function mistaken()");
    Halt halt = start(ON_COMMIT, "insert into note values ('a')");
    run("a");

    step.open("a");

    rig.awaitState("a", "dead");
    assertThat(rig.job("a", "error")).contains("mislaid");
    assertThat(halt.cause()).isEmpty();
  }

  private Halt startWithStatementTimeout() {
    rig.db.execute("alter role current_user set statement_timeout = '500ms'");
    return start("", "select 1");
  }

  private Halt start(String options, String onCommitSql) {
    var context = new AtomicReference<CamelContext>();
    rig.start(
        routes -> {
          context.set(routes.getContext());
          routes.from("direct:store").setBody(routes.constant(onCommitSql)).to("jdbc:waybill");
          routes.from(rig.uri("concurrency=4&maxAttempts=1" + options)).process(step);
        });
    return Node.of(context.get()).ledger().halt();
  }

  private void run(String... ids) {
    for (String id : ids) {
      rig.submit(id, "{}");
    }
    step.awaitRun(ids);
  }

  private void beforeEachResult(String code) {
    rig.db.execute(
        "create function meddle() returns trigger language plpgsql as $$ begin "
            + code
            + "; return new; end $$");
    rig.db.execute(
        "create trigger meddle before insert or update on "
            + results()
            + " for each row when (new.result is not null) execute function meddle()");
  }

  /** Whichever table holds the results. */
  private String results() {
    return rig.db
        .column(
            "select c.oid::regclass from pg_class c join pg_attribute on attrelid = c.oid"
                + " where relnamespace = 'waybill'::regnamespace and relkind = 'r'"
                + " and attname = 'result'")
        .get(0);
  }
}
