package io.waybill.bench;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;

/** db-scheduler with lock-and-fetch. It needs no broker, and deletes a task that has run. */
final class DbSchedulerPeer implements Contestant {

  private final Site site;
  private final boolean keepsResults;
  private final int threads;
  private final HikariDataSource pool;
  private final OneTimeTask<byte[]> task;
  private Scheduler scheduler;
  private long filled;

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

  DbSchedulerPeer(Site site, boolean keepsResults, int threads, Runnable step) {
    this.threads = threads;
    this.site = site;
    this.keepsResults = keepsResults;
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
    site.db.execute("create table result (id text primary key, result text)");
    pool = site.pool(threads + 2);
    task =
        Tasks.oneTime("bench", byte[].class)
            .execute(
                (instance, context) -> {
                  step.run();
                  if (keepsResults) {
                    keep(instance.getId());
                  }
                });
  }

  @Override
  public void fill(long from, int jobs) {
    site.db.execute(
        "insert into scheduled_tasks (task_name, task_instance, task_data, execution_time, version,"
            + " picked) select 'bench', 'job-' || 1000000000 + n, ?, clock_timestamp(), 1, false"
            + " from generate_series(?, ?) n",
        Site.payload(1024),
        from,
        from + jobs - 1);
    site.db.execute("vacuum analyze scheduled_tasks");
    filled += jobs;
  }

  @Override
  public void start() {
    scheduler =
        Scheduler.create(pool, task)
            .threads(threads)
            .pollUsingLockAndFetch(4, 20)
            .pollingInterval(Duration.ofMillis(100))
            .serializer(new AsIs())
            .build();
    scheduler.start();
  }

  @Override
  public void stop() {
    scheduler.stop();
  }

  @Override
  public long finished() {
    long gone = filled - site.db.number("select count(*) from scheduled_tasks");
    return keepsResults ? Math.min(gone, site.db.number("select count(*) from result")) : gone;
  }

  @Override
  public void close() {
    pool.close();
  }

  private void keep(String id) {
    try (Connection connection = pool.getConnection();
        PreparedStatement insert =
            connection.prepareStatement(
                "insert into result values (?, 'ok') on conflict do nothing")) {
      insert.setString(1, id);
      insert.executeUpdate();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
