package io.waybill.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.api.WaybillHeaders;
import io.waybill.app.Application;
import io.waybill.app.Settings;
import io.waybill.job.JobState;
import io.waybill.job.submit.Input;
import io.waybill.job.submit.NewJob;
import io.waybill.ledger.reports.Listings.JobSummary;
import io.waybill.ledger.reports.Listings.Order;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Reach;
import io.waybill.ops.inspect.JobDetail;
import io.waybill.runtime.Progress;
import io.waybill.runtime.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.support.ResourceHelper;
import org.jspecify.annotations.Nullable;

/** Runs documents through the shipped summaries route, and reads back what the ledger recorded. */
public final class Demo {
  public static final String QUEUE = "summaries";
  private static final String DIGESTS = "digests";
  private static final int FAN_IN_DOCUMENTS = 3;
  private static final String ROUTE = "/io/waybill/routes/summaries.camel.yaml";
  private static final NewJob BAD_JOB =
      new NewJob("no-text", "{\"name\":\"scan.pdf\",\"pages\":3}".getBytes(UTF_8));
  private static final Duration FOR_A_RECEIPT = Duration.ofSeconds(30);

  /** A document's summary, or the reason that it has none. */
  public record Document(
      String id, String name, @Nullable String summary, @Nullable String error) {}

  /** Each count comes from the records of its own boundary. */
  public record Tally(
      long stored, long confirmed, long done, long acksSent, long nacksSent, long dead) {}

  /** A job whose message arrived twice. */
  public record Duplicate(String id, String name, long acksSent, int attempts) {}

  /** One job that had a child for each of some documents, and combined their summaries. */
  public record FanIn(Document digest, long children) {}

  public record Report(
      List<Document> documents,
      @Nullable FanIn fanIn,
      @Nullable Duplicate duplicate,
      @Nullable JobDetail badJob,
      Tally tally) {}

  private final Application worker;
  private final Operations operations;
  private final String actor;

  public Demo(Application worker, String actor) {
    this.worker = worker;
    this.operations = Operations.of(worker.node());
    this.actor = actor;
  }

  /** A worker for the shipped route. */
  public static Application worker(Settings settings) throws IOException {
    try (InputStream yaml = Objects.requireNonNull(Demo.class.getResourceAsStream(ROUTE))) {
      return Application.start(
          settings,
          Demo.class.getClassLoader(),
          List.of(ResourceHelper.fromBytes(ROUTE, yaml.readAllBytes())),
          List.of());
    }
  }

  public Report run(List<Input> inputs, boolean withTour) throws IOException, InterruptedException {
    runJobs(QUEUE, inputs);
    Duplicate duplicate = withTour ? deliverAgain(inputs.get(0).job()) : null;
    List<JobDetail> jobs = new ArrayList<>();
    List<Document> documents = new ArrayList<>();
    for (Input input : inputs) {
      JobDetail job = settled(QUEUE, input.job().id(), 1);
      jobs.add(job);
      documents.add(document(job));
    }
    JobDetail bad = null;
    FanIn fanIn = null;
    if (withTour) {
      fanIn = fanIn(inputs, jobs);
      runJobs(QUEUE, List.of(new Input(BAD_JOB, "the bad job")));
      bad = settled(QUEUE, BAD_JOB.id(), 2);
      jobs.add(bad);
    }
    return new Report(documents, fanIn, duplicate, bad, tally(jobs));
  }

  /** Adds the parent and its children to {@code jobs}. */
  private FanIn fanIn(List<Input> inputs, List<JobDetail> jobs)
      throws IOException, InterruptedException {
    String list =
        inputs.stream()
            .limit(FAN_IN_DOCUMENTS)
            .map(input -> new String(input.job().payload(), UTF_8))
            .collect(Collectors.joining(",", "[", "]"));
    NewJob job = new NewJob("fan-in", list.getBytes(UTF_8));
    runJobs(DIGESTS, List.of(new Input(job, "the fan-in")));
    // The nack at its wait and that nack's letter, and then the ack.
    JobDetail parent = settled(DIGESTS, job.id(), 3);
    List<JobSummary> children =
        operations
            .jobs()
            .list(
                Reach.ALL,
                operations.scope(QUEUE, null),
                null,
                Order.OLDEST,
                parent.summary().seq(),
                FAN_IN_DOCUMENTS)
            .items();
    for (JobSummary child : children) {
      jobs.add(settled(QUEUE, child.id(), 1));
    }
    jobs.add(parent);
    return new FanIn(document(parent), children.size());
  }

  private void runJobs(String queue, List<Input> inputs) {
    operations.await(
        operations.submit(queue, inputs.iterator(), actor, Progress.NONE).set(),
        (tally, obstacle) -> {});
  }

  /** Straight to the broker, as a publisher would that never heard its confirm. */
  private Duplicate deliverAgain(NewJob job) throws IOException, InterruptedException {
    try (ProducerTemplate producer = worker.context().createProducerTemplate()) {
      producer.sendBodyAndHeader(
          "waybill-publish:waybill?routingKey=" + QUEUE,
          job.payload(),
          WaybillHeaders.SUBMIT_ID,
          job.id());
    }
    JobDetail twice = settled(QUEUE, job.id(), 2);
    return new Duplicate(
        job.id(),
        document(twice).name(),
        count(List.of(twice), "delivery", "ack sent"),
        twice.summary().attempts());
  }

  /** A receipt is written just after its ack or nack is sent, so it may trail the job's state. */
  private JobDetail settled(String queue, String id, int settlements) throws InterruptedException {
    long start = System.nanoTime();
    while (true) {
      JobDetail job = operations.show(queue, id);
      long sent =
          job.timeline().stream()
              .filter(entry -> String.valueOf(entry.fact().observed()).endsWith("ack sent"))
              .count();
      if (sent >= settlements || System.nanoTime() - start > FOR_A_RECEIPT.toNanos()) {
        return job;
      }
      Thread.sleep(20);
    }
  }

  private static Document document(JobDetail job) throws IOException {
    JsonNode about =
        Json.MAPPER.readTree(
            Objects.requireNonNull(job.result() == null ? job.payload() : job.result()));
    return new Document(
        job.summary().id(),
        about.path("name").asText(),
        job.result() == null ? null : about.path("summary").asText(),
        job.summary().error());
  }

  private static Tally tally(List<JobDetail> jobs) {
    return new Tally(
        jobs.size(),
        count(jobs, "publish", "confirmed"),
        jobs.stream().filter(job -> job.summary().state() == JobState.DONE).count(),
        count(jobs, "delivery", "ack sent"),
        count(jobs, "delivery", "nack sent"),
        jobs.stream().filter(job -> job.summary().state() == JobState.DEAD).count());
  }

  private static long count(List<JobDetail> jobs, String direction, String observed) {
    return jobs.stream()
        .flatMap(job -> job.timeline().stream())
        .filter(entry -> entry.is(direction, observed))
        .count();
  }
}
