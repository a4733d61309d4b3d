package io.waybill.ops.health;

import io.waybill.broker.BrokerProbe;
import io.waybill.broker.connection.Topology;
import io.waybill.ledger.batches.BatchReports;
import io.waybill.ledger.batches.ModelUse;
import io.waybill.ledger.db.DatabaseFacts;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Schema;
import io.waybill.ledger.queues.Queues;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.ledger.waits.LostSteps;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import io.waybill.worker.BatchCheck;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Supplier;

/** Tests each connection and permission that a worker needs, and says how to mend what fails. */
public final class Checkup {
  /** Only {@code FAILED} stops jobs from running. */
  public enum Verdict {
    OK,
    WARNING,
    FAILED;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** One test's outcome. */
  public record Finding(String subject, Verdict verdict, String text) {}

  private final List<Finding> findings = new ArrayList<>();
  private List<Queues.Queue> queues = List.of();

  private List<ModelUse> batched = List.of();

  private Checkup() {}

  /** A URL that is missing or malformed is a finding like any other, hence the suppliers. */
  public static List<Finding> run(
      Supplier<String> dbUrl, Supplier<String> amqpUrl, Supplier<BatchCheck> models) {
    Checkup checkup = new Checkup();
    checkup.attempt("database", () -> checkup.database(dbUrl.get()));
    checkup.attempt("broker", () -> checkup.broker(amqpUrl.get()));
    checkup.batched.forEach(use -> checkup.batchApi(use, models.get()));
    return checkup.findings;
  }

  private void database(String url) {
    try (Ledger ledger = Ledger.at(url)) {
      DatabaseFacts facts = DatabaseFacts.of(ledger);
      add(
          "database",
          Verdict.OK,
          "PostgreSQL "
              + facts.version()
              + ", database "
              + facts.database()
              + ", as "
              + facts.role());
      if (facts.readOnly()) {
        add("database", Verdict.FAILED, "it is read-only; point WAYBILL_DB_URL at the primary");
      }
      facts.unfit().ifPresent(why -> add("database", Verdict.FAILED, why));
      if (!facts.durable()) {
        add(
            "database",
            Verdict.WARNING,
            "fsync or synchronous_commit is off, so a crash can lose jobs and results; turn both on");
      }
      if (facts.unfit().isEmpty()) {
        attempt("ledger", () -> ledger(ledger, facts));
      }
    }
  }

  private void ledger(Ledger ledger, DatabaseFacts facts) {
    if (!facts.canEnter() || facts.barred() != null) {
      add(
          "ledger",
          Verdict.FAILED,
          ("%1$s lacks rights on %2$s; as their owner, run: GRANT USAGE ON SCHEMA waybill TO \"%1$s\";"
                  + " GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA waybill TO \"%1$s\";"
                  + " GRANT USAGE ON ALL SEQUENCES IN SCHEMA waybill TO \"%1$s\"")
              .formatted(facts.role(), Objects.requireNonNullElse(facts.barred(), "the schema")));
      return;
    }
    int version = new Schema(ledger).version();
    String behind = version == 0 ? "there is none yet" : "it is from an older release";
    if (version >= Schema.VERSION) {
      add("ledger", Verdict.OK, "version " + version + ", with every right");
      queues = new Queues(ledger).all();
      batched = new BatchReports(ledger).uses();
      queues.forEach(queue -> workers(queue, new QueueStats(ledger).workers(queue.name())));
      for (LostSteps.Count lost : new LostSteps(ledger).count()) {
        add(
            "queue " + lost.queue(),
            Verdict.WARNING,
            lost.describe() + "; " + LostSteps.Count.ADVICE);
      }
    } else if (facts.canCreate()) {
      add(
          "ledger",
          Verdict.WARNING,
          behind + "; `waybill migrate` or the next worker sees to that");
    } else {
      add(
          "ledger",
          Verdict.FAILED,
          "%s, and %s may not create it; run `waybill migrate` as the owner, or: GRANT CREATE ON DATABASE \"%s\" TO \"%2$s\""
              .formatted(behind, facts.role(), facts.database()));
    }
  }

  private void workers(Queues.Queue queue, List<QueueStats.LiveWorker> workers) {
    String subject = "queue " + queue.name();
    if (queue.paused()) {
      add(
          subject,
          Verdict.WARNING,
          "it is paused; `waybill resume " + queue.name() + "` lets it go on");
    } else if (workers.isEmpty()) {
      add(
          subject,
          Verdict.WARNING,
          queue.remote()
              ? "no function is connected; start its program"
              : "no worker is alive; start one with `waybill run`");
    }
    workers.stream()
        .filter(worker -> worker.trouble() != null)
        .forEach(
            worker ->
                add(
                    subject,
                    Verdict.WARNING,
                    "worker " + worker.name() + " is not consuming: " + worker.trouble()));
  }

  private void broker(String url) {
    try (BrokerProbe probe = new BrokerProbe(url)) {
      add("broker", Verdict.OK, probe.connect());
      queues.forEach(queue -> attempt("queue " + queue.name(), () -> queue(probe, queue)));
      attempt(
          "publishing",
          () -> {
            probe.publish();
            add(
                "publishing",
                Verdict.OK,
                "a publish to the exchange " + Topology.EXCHANGE + " was confirmed");
          });
    }
  }

  private void queue(BrokerProbe probe, Queues.Queue queue) {
    String name = queue.name();
    String subject = "queue " + name;
    if (!queue.declared()) {
      probe.topology().bindExisting(name);
      deadLettering(subject, probe.deadLettering(name));
    } else if (probe.topology().readyMessages(name).isEmpty()) {
      add(subject, Verdict.WARNING, "the broker does not have it; a worker declares it again");
    } else {
      probe.topology().declare(name, queue.ttl());
      add(subject, Verdict.OK, "its arguments, bindings and permissions are right");
    }
  }

  private void deadLettering(String subject, BrokerProbe.DeadLettering found) {
    String advice =
        ". Unless a policy gives it one, which AMQP cannot show, the broker drops what is nacked or"
            + " expires there. Look with `rabbitmqctl list_queues name arguments effective_policy_definition`";
    switch (found) {
      case SET -> add(subject, Verdict.OK, "it is bound, and has a dead-letter exchange");
      case NOT_SET ->
          add(subject, Verdict.WARNING, "its arguments name no dead-letter exchange" + advice);
      case UNKNOWN ->
          add(
              subject,
              Verdict.WARNING,
              "the broker did not say if it has a dead-letter exchange" + advice);
    }
  }

  private void batchApi(ModelUse use, BatchCheck models) {
    String subject = "model " + use.name();
    try {
      models
          .trouble(use)
          .ifPresentOrElse(
              why ->
                  add(
                      subject,
                      Verdict.WARNING,
                      why
                          + "; its steps with batch= will wait out their time, and then pay the full price"),
              () -> add(subject, Verdict.OK, "its server has a Batch API, and takes the key"));
    } catch (BadInput e) {
      add(subject, Verdict.WARNING, "its Batch API was not tested, since here " + e.getMessage());
    }
  }

  private void attempt(String subject, Runnable test) {
    try {
      test.run();
    } catch (BadInput e) {
      add(subject, Verdict.FAILED, String.valueOf(e.getMessage()));
    } catch (ServerFailure e) {
      boolean away = String.valueOf(e.getMessage()).startsWith("cannot reach");
      add(
          subject,
          Verdict.FAILED,
          e.getMessage() + (away ? "; start it, or mend the host and port in its URL" : ""));
    }
  }

  private void add(String subject, Verdict verdict, String text) {
    findings.add(new Finding(subject, verdict, text));
  }
}
