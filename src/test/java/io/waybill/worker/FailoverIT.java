package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.Fault;
import io.waybill.support.Gates;
import io.waybill.support.Rig;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The ledger goes back in time while jobs run, as in a failover to a replica that was behind. */
class FailoverIT {
  @RegisterExtension final Rig rig = new Rig();
  private final Gates step = new Gates();

  @Test
  void runningJobsThatTheLedgerForgotAreAdoptedAndRun() throws Exception {
    Set<String> started = ConcurrentHashMap.newKeySet();
    rig.worker(
        "",
        exchange -> {
          step.process(exchange);
          if (Rig.jobId(exchange).equals("fails") && started.add("fails")) {
            throw new IllegalStateException("once");
          }
        });
    // A job with no id of its own is known by its bytes, which must not stand in for the others.
    rig.publish(null, "1");
    eventually(() -> assertThat(step.runs()).hasSize(1));
    step.open(step.runs().get(0));
    eventually(() -> assertThat(rig.count("done")).isEqualTo(1));
    replicate();
    store("succeeds");
    store("fails");
    rig.publish("plain", "1");
    step.awaitRun("succeeds", "fails", "plain");

    failOver();
    step.open("succeeds", "fails", "plain");

    List.of("succeeds", "fails", "plain").forEach(id -> assertThat(end(id)).isEqualTo("done"));
  }

  @Test
  void onCommitRowsAreWrittenOnceForJobsForgottenWhollyOrInPart() {
    rig.register("");
    rig.db.execute("create table note (n integer)");
    rig.submit("was-queued", "1");
    rig.db.column("select waybill.submit(?, 'was-pending', '1')", rig.queue);
    replicate();
    rig.start(
        routes -> {
          routes.from(rig.uri("onCommit=direct:note")).process(step);
          routes
              .from("direct:note")
              .setBody(routes.constant("insert into note values (1)"))
              .to("jdbc:waybill?resetAutoCommit=false");
        });
    store("unknown");
    String[] ids = {"was-queued", "was-pending", "unknown"};
    step.awaitRun(ids);

    failOver();
    step.open(ids);

    List.of(ids).forEach(id -> assertThat(end(id)).isEqualTo("done"));
    assertThat(rig.db.number("select count(*) from note")).isEqualTo(3);
  }

  @Test
  void runningRetryRunsAgainThoughTheLedgerKnowsOnlyItsFirstDispatch() {
    rig.register("");
    rig.submit("retried", "1");
    replicate();
    Set<String> started = ConcurrentHashMap.newKeySet();
    rig.set("waybill.auditInterval", "300ms")
        .worker(
            "backoff=10ms",
            exchange -> {
              if (started.add(Rig.jobId(exchange))) {
                throw new IllegalStateException("once");
              }
              step.process(exchange);
            });
    step.awaitRun("retried");

    failOver();
    step.open("retried");

    assertThat(end("retried")).isEqualTo("done");
  }

  @Test
  void forgottenJobIsKeptAndNotRunWhereOnlyTheLedgerIsTrusted() {
    rig.worker("accept=ledger", step);
    replicate();
    store("a");
    step.awaitRun("a");

    failOver();
    step.open("a");

    eventually(() -> assertThat(rig.count("dead")).isEqualTo(1));
    assertThat(rig.job("a", "state")).as("its id is free for another submit").isNull();
    assertThat(step.runs()).containsExactly("a");
  }

  private void store(String id) {
    rig.db.column("select waybill.submit(?, ?, to_jsonb(?::text))", rig.queue, id, id);
  }

  private void replicate() {
    try (Fault away = rig.sql.refuse()) {
      admin("create database %1$s_replica template %1$s owner %1$s");
    }
    rig.closeLater(() -> admin("drop database if exists %s_replica"));
  }

  private void failOver() {
    try (Fault away = rig.sql.refuse()) {
      admin("drop database %s with (force)");
      admin("alter database %1$s_replica rename to %1$s");
    }
  }

  private void admin(String statement) {
    rig.db.admin().execute(statement.formatted(rig.db.name()));
  }

  private String end(String id) {
    eventually(() -> assertThat(rig.job(id, "finished_at")).as(id).isNotNull());
    return rig.job(id, "concat_ws(': ', state, error)");
  }
}
