package io.waybill.worker;

import io.waybill.consume.OfflineConsumer;
import io.waybill.job.Limits;
import io.waybill.job.delivery.Accept;
import io.waybill.job.payload.Format;
import io.waybill.job.retry.RetryPolicy;
import io.waybill.job.worker.Rate;
import io.waybill.job.worker.Schedule;
import io.waybill.job.worker.WorkerOptions;
import io.waybill.ledger.claim.QueueLedger;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Texts;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import org.apache.camel.Category;
import org.apache.camel.Consumer;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.spi.Metadata;
import org.apache.camel.spi.UriEndpoint;
import org.apache.camel.spi.UriParam;
import org.apache.camel.spi.UriPath;
import org.apache.camel.support.DefaultEndpoint;
import org.jspecify.annotations.Nullable;

/** Runs the jobs of a RabbitMQ queue, or submits jobs to it, with their record in PostgreSQL. */
@UriEndpoint(
    firstVersion = "0.1.0",
    scheme = "waybill",
    title = "Waybill",
    syntax = "waybill:queue",
    category = Category.MESSAGING)
public final class WaybillEndpoint extends DefaultEndpoint {
  static final int MAX_CONCURRENCY = 10_000;
  private static final int MAX_PREFETCH = 65_535;

  @UriPath(description = "The queue.")
  @Metadata(required = true)
  private final String queue;

  @UriParam(
      label = "consumer",
      defaultValue = "16",
      description = "Jobs in flight in this process.")
  private int concurrency = 16;

  @UriParam(
      label = "consumer",
      description = "Unacknowledged deliveries; twice the concurrency by default.")
  private @Nullable Integer prefetch;

  @UriParam(label = "consumer", description = "Job starts across all workers, such as 100/1m.")
  private @Nullable String rate;

  @UriParam(
      label = "consumer",
      defaultValue = "5",
      description = "Failed attempts until a job is dead.")
  private int maxAttempts = 5;

  @UriParam(
      label = "consumer",
      defaultValue = "2s",
      description = "The wait after the first failure.")
  private String backoff = "2s";

  @UriParam(
      label = "consumer",
      defaultValue = "10m",
      description = "The longest wait between attempts.")
  private String maxBackoff = "10m";

  @UriParam(
      label = "consumer",
      defaultValue = "10m",
      description = "The time limit of one attempt.")
  private String timeout = "10m";

  @UriParam(label = "consumer", description = "How long a message may wait in the queue.")
  private @Nullable String ttl;

  @UriParam(
      label = "consumer",
      defaultValue = "json",
      enums = "json,text,bytes",
      description = "How the payload reaches the route.")
  private String format = "json";

  @UriParam(label = "consumer", description = "A JSON Schema that every payload must match.")
  private @Nullable String schema;

  @UriParam(label = "consumer", description = "A direct route to run in the result's transaction.")
  private @Nullable String onCommit;

  @UriParam(
      label = "consumer",
      defaultValue = "any",
      enums = "any,ledger",
      description = "Whether to take messages that were not submitted through Waybill.")
  private String accept = "any";

  @UriParam(
      label = "consumer",
      defaultValue = "true",
      description = "False for a queue that someone else manages.")
  private boolean declare = true;

  @UriParam(
      label = "consumer",
      description = "The most running jobs of one tenant, across all workers.")
  private @Nullable Integer tenantConcurrency;

  @UriParam(
      label = "consumer",
      description = "Whether each tenant's jobs run one at a time, in the order submitted.")
  private boolean ordered;

  @UriParam(
      label = "consumer",
      description = "When to submit a job, as a cron expression of five or six fields.")
  private @Nullable String cron;

  @UriParam(label = "consumer", defaultValue = "UTC", description = "The time zone of cron.")
  private @Nullable String zone;

  @UriParam(
      label = "consumer",
      description = "Whether to keep each step's output and model request until the job is pruned.")
  private @Nullable Boolean keepSteps;

  @UriParam(label = "consumer", description = "Whether jobs run on virtual threads.")
  private boolean virtualThreads;

  @UriParam(label = "consumer", description = "A queue that gets a job for each job that dies.")
  private @Nullable String onDead;

  private boolean remote;

  WaybillEndpoint(String uri, WaybillComponent component, String queue) {
    super(uri, component);
    this.queue = queue;
    // Now, so that the relay route is added with the others, and a missing URL fails the start.
    component.node().ledger();
  }

  static String optionNames() {
    return Arrays.stream(WaybillEndpoint.class.getDeclaredFields())
        .filter(field -> field.isAnnotationPresent(UriParam.class))
        .map(Field::getName)
        .collect(Collectors.joining(", "));
  }

  @Override
  public Consumer createConsumer(Processor processor) throws Exception {
    WorkerOptions options = options();
    Consumer consumer = new WaybillConsumer(this, processor, node(), options);
    configureConsumer(consumer);
    return consumer;
  }

  @Override
  public Producer createProducer() {
    return new SubmitProducer(this, node(), queue);
  }

  /** For the route test kit: a consumer whose deliveries come from the test. */
  public OfflineConsumer createOfflineConsumer(Processor processor, QueueLedger jobs) {
    return new OfflineConsumer(this, processor, options(), node().worker().parts, jobs);
  }

  /** Its jobs are for remote functions, and it takes none until some have slots for them. */
  void markRemote() {
    remote = true;
  }

  WorkerOptions options() {
    Format chosenFormat = word("format", format, Format.values());
    if (schema != null && chosenFormat != Format.JSON) {
      throw refuse("has a schema, which needs format=json");
    }
    if (onCommit != null && !onCommit.startsWith("direct:")) {
      throw refuse("needs a direct: endpoint for onCommit; any other runs outside the transaction");
    }
    if (ttl != null && !declare) {
      throw refuse("cannot set a ttl with declare=false; set it where the queue is managed");
    }
    if (queue.equals(onDead)) {
      throw refuse("cannot be its own onDead, since its route would run the notices as jobs");
    }
    // Before that, a wait inside synchronized holds one of the few real threads under them.
    if (virtualThreads && Runtime.version().feature() < 24) {
      throw refuse("needs Java 24 or later for virtualThreads");
    }
    return new WorkerOptions(
        queue,
        remote ? 0 : within("concurrency", concurrency, MAX_CONCURRENCY),
        remote
            ? 0
            : within("prefetch", prefetch == null ? 2 * concurrency : prefetch, MAX_PREFETCH),
        rate == null ? null : Rate.parse(name("rate"), rate),
        new RetryPolicy(
            within("maxAttempts", maxAttempts, Integer.MAX_VALUE),
            Durations.parse(name("backoff"), withUnit(backoff)),
            Durations.parse(name("maxBackoff"), withUnit(maxBackoff))),
        positive("timeout", timeout),
        ttl == null ? null : positive("ttl", ttl),
        chosenFormat,
        schema,
        onCommit,
        word("accept", accept, Accept.values()),
        declare,
        new WorkerOptions.Sharing(
            tenantConcurrency == null
                ? 0
                : within("tenantConcurrency", tenantConcurrency, Integer.MAX_VALUE),
            ordered),
        schedule(),
        keepSteps == null ? node().keepsSteps() : keepSteps,
        onDead == null ? null : Limits.checkQueue(onDead),
        remote,
        virtualThreads);
  }

  private @Nullable Schedule schedule() {
    if (cron == null && zone != null) {
      throw refuse("has a zone, which needs a cron");
    }
    // In a URI the + of Etc/GMT+5 stands for a space.
    return cron == null
        ? null
        : Schedule.of("waybill:" + queue, cron, zone == null ? "UTC" : zone.replace(' ', '+'));
  }

  private Node node() {
    return ((WaybillComponent) getComponent()).node();
  }

  private int within(String option, int value, int most) {
    if (value < 1 || value > most) {
      throw refuse("has " + option + "=" + value + "; it must be from 1 to " + most);
    }
    return value;
  }

  private Duration positive(String option, String value) {
    return Durations.parsePositive(name(option), withUnit(value));
  }

  /** In a Camel URI a bare number means milliseconds. */
  private static String withUnit(String duration) {
    return duration.matches("\\d+") ? duration + "ms" : duration;
  }

  private <E extends Enum<E>> E word(String option, String value, E[] choices) {
    for (E choice : choices) {
      if (choice.name().equalsIgnoreCase(value)) {
        return choice;
      }
    }
    String known = Arrays.toString(choices).toLowerCase(Locale.ROOT);
    throw refuse("has " + option + "=" + Texts.oneLine(value) + "; it must be one of " + known);
  }

  private String name(String option) {
    return option + " of waybill:" + queue;
  }

  private BadInput refuse(String problem) {
    return new BadInput("waybill:" + queue + " " + problem);
  }

  public String getQueue() {
    return queue;
  }

  public int getConcurrency() {
    return concurrency;
  }

  public void setConcurrency(int concurrency) {
    this.concurrency = concurrency;
  }

  public @Nullable Integer getPrefetch() {
    return prefetch;
  }

  public void setPrefetch(Integer prefetch) {
    this.prefetch = prefetch;
  }

  public @Nullable String getRate() {
    return rate;
  }

  public void setRate(String rate) {
    this.rate = rate;
  }

  public int getMaxAttempts() {
    return maxAttempts;
  }

  public void setMaxAttempts(int maxAttempts) {
    this.maxAttempts = maxAttempts;
  }

  public String getBackoff() {
    return backoff;
  }

  public void setBackoff(String backoff) {
    this.backoff = backoff;
  }

  public String getMaxBackoff() {
    return maxBackoff;
  }

  public void setMaxBackoff(String maxBackoff) {
    this.maxBackoff = maxBackoff;
  }

  public String getTimeout() {
    return timeout;
  }

  public void setTimeout(String timeout) {
    this.timeout = timeout;
  }

  public @Nullable String getTtl() {
    return ttl;
  }

  public void setTtl(String ttl) {
    this.ttl = ttl;
  }

  public String getFormat() {
    return format;
  }

  public void setFormat(String format) {
    this.format = format;
  }

  public @Nullable String getSchema() {
    return schema;
  }

  public void setSchema(String schema) {
    this.schema = schema;
  }

  public @Nullable String getOnCommit() {
    return onCommit;
  }

  public void setOnCommit(String onCommit) {
    this.onCommit = onCommit;
  }

  public String getAccept() {
    return accept;
  }

  public void setAccept(String accept) {
    this.accept = accept;
  }

  public boolean isDeclare() {
    return declare;
  }

  public void setDeclare(boolean declare) {
    this.declare = declare;
  }

  public @Nullable Integer getTenantConcurrency() {
    return tenantConcurrency;
  }

  public void setTenantConcurrency(Integer tenantConcurrency) {
    this.tenantConcurrency = tenantConcurrency;
  }

  public boolean isOrdered() {
    return ordered;
  }

  public void setOrdered(boolean ordered) {
    this.ordered = ordered;
  }

  public @Nullable String getCron() {
    return cron;
  }

  public void setCron(String cron) {
    this.cron = cron;
  }

  public @Nullable String getZone() {
    return zone;
  }

  public void setZone(String zone) {
    this.zone = zone;
  }

  public @Nullable Boolean getKeepSteps() {
    return keepSteps;
  }

  public void setKeepSteps(Boolean keepSteps) {
    this.keepSteps = keepSteps;
  }

  public boolean isVirtualThreads() {
    return virtualThreads;
  }

  public void setVirtualThreads(boolean virtualThreads) {
    this.virtualThreads = virtualThreads;
  }

  public @Nullable String getOnDead() {
    return onDead;
  }

  public void setOnDead(String onDead) {
    this.onDead = onDead;
  }
}
