package io.waybill.bench;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import io.waybill.support.Database;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/**
 * db-scheduler with lock-and-fetch. It deletes a task that has run, so the task writes a result.
 */
final class DbSchedulerPeer implements Contestant {
  private static final String RESULT =
      "insert into result values (?, 'ok', statement_timestamp()) on conflict do nothing";

  private final Site site;
  private final HikariDataSource pool;
  private final OneTimeTask<byte[]> task;
  private final Scheduler scheduler;
  private final Sender sender;

  private static final class AsIs implements Serializer {
    @Override
    public byte[] serialize(Object data) {
      return (byte[]) data;
    }

    @Override
    public <T> T deserialize(Class<T> type, byte[] data) {
      return type.cast(data);
    }
  }

  DbSchedulerPeer(Site site, int threads, Runnable step) throws Exception {
    this.site = site;
    site.db.execute(
        """
        create table scheduled_tasks (
          task_name text, task_instance text, primary key (task_name, task_instance),
          task_data bytea, execution_time timestamptz not null, version bigint not null,
          picked boolean not null, picked_by text, last_heartbeat timestamptz, priority smallint,
          last_success timestamptz, last_failure timestamptz, consecutive_failures integer)
        """);
    site.db.execute("create index on scheduled_tasks (execution_time)");
    site.db.execute("create index on scheduled_tasks (last_heartbeat)");
    site.db.execute("create table result (id text primary key, result text, at timestamptz)");
    pool = site.pool(threads + 4);
    task =
        Tasks.oneTime("bench", byte[].class)
            .execute(
                (instance, context) -> {
                  step.run();
                  Database.query(pool, RESULT, row -> row, instance.getId());
                });
    scheduler =
        Scheduler.create(pool, task)
            .threads(threads)
            .pollUsingLockAndFetch(4, 20)
            .pollingInterval(Duration.ofMillis(50))
            .serializer(new AsIs())
            .build();
    scheduler.start();
    sender = Clients.inBatches(() -> this::schedule);
  }

  @Override
  public void submit(long from, int jobs) throws Exception {
    sender.submit(from, jobs);
  }

  @Override
  public Results results() {
    return Results.of(
        site.db, "select count(*) - (select count(*) from scheduled_tasks), max(at) from result");
  }

  @Override
  public void rest() {
    scheduler.pause();
  }

  @Override
  public void resume() {
    scheduler.resume();
  }

  @Override
  public void close() throws Exception {
    sender.close();
    scheduler.stop();
    pool.close();
  }

  private void schedule(long from, int jobs) {
    List<TaskInstance<?>> batch = new ArrayList<>();
    for (long n = from; n < from + jobs; n++) {
      batch.add(task.instance(Site.id(n), Site.PAYLOAD));
    }
    scheduler.scheduleBatch(batch, Instant.now());
  }
}
