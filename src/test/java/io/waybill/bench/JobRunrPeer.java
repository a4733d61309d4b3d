package io.waybill.bench;

import com.zaxxer.hikari.HikariDataSource;
import java.util.stream.IntStream;
import org.jobrunr.configuration.JobRunr;
import org.jobrunr.configuration.JobRunrConfiguration.JobRunrConfigurationResult;
import org.jobrunr.jobs.lambdas.JobRequest;
import org.jobrunr.jobs.lambdas.JobRequestHandler;
import org.jobrunr.server.BackgroundJobServerConfiguration;
import org.jobrunr.server.JobActivator;
import org.jobrunr.server.JobSteward;
import org.jobrunr.storage.sql.postgres.PostgresStorageProvider;

/**
 * JobRunr, whose record of a job is its row in the state {@code SUCCEEDED}. Its dashboard, which
 * holds the update check, and its carbon forecasts are off unless they are asked for.
 */
final class JobRunrPeer implements Contestant {
  private static final int SHORTEST_POLL_SECONDS = 5;

  /** A request spares JobRunr the analysis of a lambda's bytecode. */
  public record Request(String text) implements JobRequest {
    @Override
    public Class<Handler> getJobRequestHandler() {
      return Handler.class;
    }
  }

  public record Handler(Runnable step) implements JobRequestHandler<Request> {
    @Override
    public void run(Request request) {
      step.run();
    }
  }

  private final Site site;
  private final HikariDataSource pool;
  private final JobRunrConfigurationResult jobRunr;
  private final Sender sender;

  JobRunrPeer(Site site, int workers, Runnable step) throws Exception {
    this.site = site;
    pool = site.pool(workers + 4);
    Handler handler = new Handler(step);
    jobRunr =
        JobRunr.configure()
            .useJobActivator(
                new JobActivator() {
                  @Override
                  public <T> T activateJob(Class<T> type) {
                    return type.cast(handler);
                  }
                })
            .useStorageProvider(new PostgresStorageProvider(pool))
            .useBackgroundJobServer(
                BackgroundJobServerConfiguration.usingStandardBackgroundJobServerConfiguration()
                    .andWorkerCount(workers)
                    .andPollIntervalInSeconds(SHORTEST_POLL_SECONDS))
            .initialize();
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
        "select count(*), max(updatedAt) at time zone 'UTC' from jobrunr_jobs"
            + " where state = 'SUCCEEDED'");
  }

  @Override
  public void close() throws Exception {
    sender.close();
    JobRunr.destroy();
    pool.close();
  }

  private void enqueue(long from, int jobs) {
    Request request = new Request(Site.PAYLOAD_TEXT);
    jobRunr.getJobRequestScheduler().enqueue(IntStream.range(0, jobs).mapToObj(n -> request));
    // It looks for work when a job ends. Otherwise a round would start with up to a poll's wait.
    JobSteward steward = jobRunr.getBackgroundJobServer().getJobSteward();
    steward.notifyThreadOccupied();
    steward.notifyThreadIdle();
  }
}
