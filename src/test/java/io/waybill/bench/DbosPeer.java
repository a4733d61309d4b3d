package io.waybill.bench;

import com.fasterxml.jackson.databind.node.TextNode;
import com.zaxxer.hikari.HikariDataSource;
import dev.dbos.transact.DBOS;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.workflow.Queue;
import dev.dbos.transact.workflow.Workflow;
import io.waybill.support.Database;
import java.time.Duration;
import java.util.Collections;

/** DBOS, with a workflow per job. Its admin server and Conductor are off by default. */
final class DbosPeer implements Contestant {
  /** Each has one poller, which starts its workflows one after another. */
  private static final int QUEUES = 4;

  private static final String ARGUMENT = new TextNode(Site.PAYLOAD_TEXT).toString();
  private static final String ENQUEUE =
      """
      select count(dbos.enqueue_workflow('run', 'queue-' || n %% %d, array[argument::json],
                                         class_name => ?, workflow_id => id))
      from unnest(?::text[], ?::text[]) with ordinality as job (id, argument, n)
      """
          .formatted(QUEUES);

  public interface Job {
    String run(String payload);
  }

  /** With no {@code steps}, the workflow itself does the work. */
  public record NoOp(DBOS dbos, int steps, Runnable step) implements Job {
    @Override
    @Workflow(name = "run")
    public String run(String payload) {
      String output = steps == 0 ? work() : payload;
      for (int i = 0; i < steps; i++) {
        output = dbos.runStep(this::work, "step-" + i);
      }
      return output;
    }

    private String work() {
      step.run();
      return "ok";
    }
  }

  private final Site site;
  private final HikariDataSource pool;
  private final DBOS dbos;
  private final Sender sender;

  /** DBOS chooses its own number of threads, so {@code connections} is what there is to tune. */
  DbosPeer(Site site, int connections, int steps, Runnable step) throws Exception {
    this.site = site;
    pool = site.pool(connections);
    dbos = new DBOS(DBOSConfig.defaults("bench").withDataSource(pool).withAppVersion("1"));
    dbos.registerProxy(Job.class, new NoOp(dbos, steps, step));
    for (int i = 0; i < QUEUES; i++) {
      // With no limit on concurrency, a poll takes all that waits and counts nothing.
      dbos.registerQueue(new Queue("queue-" + i).withPollingInterval(Duration.ofMillis(20)));
    }
    dbos.launch();
    sender = Clients.inBatches(() -> this::enqueue);
  }

  @Override
  public void submit(long from, int jobs) throws Exception {
    sender.submit(from, jobs);
  }

  @Override
  public Results results() {
    return Results.of(
        site.db,
        "select count(output), to_timestamp(max(updated_at) / 1000.0) from dbos.workflow_status"
            + " where status = 'SUCCESS'");
  }

  @Override
  public void rest() {
    dbos.shutdown();
  }

  @Override
  public void resume() {
    dbos.launch();
  }

  @Override
  public void close() throws Exception {
    sender.close();
    dbos.shutdown();
    pool.close();
  }

  private void enqueue(long from, int jobs) {
    String[] arguments = Collections.nCopies(jobs, ARGUMENT).toArray(String[]::new);
    Database.query(
        pool, ENQUEUE, row -> row, NoOp.class.getName(), Site.ids(from, jobs), arguments);
  }
}
