package io.waybill.ops.health;

import com.fasterxml.jackson.annotation.JsonInclude;
import io.waybill.runtime.Loop;
import io.waybill.runtime.Outage;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.Durations;
import io.waybill.worker.Node;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.apache.camel.CamelContext;
import org.jspecify.annotations.Nullable;

/** Whether this process can do its work. Asking never waits for a server. */
public final class Readiness implements AutoCloseable {
  private static final Duration EVERY = Duration.ofSeconds(1);
  private static final Duration SILENCE = Duration.ofSeconds(6);

  /** {@code status} is {@code UP}, or {@code DOWN} with a message. */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Check(String name, String status, @Nullable String message) {
    static Check of(String name, Optional<String> trouble) {
      return new Check(name, trouble.isEmpty() ? "UP" : "DOWN", trouble.orElse(null));
    }
  }

  private final CamelContext context;
  private final Node node;
  private final @Nullable Probe database;
  private final Probe broker;
  private volatile boolean started;
  private volatile boolean stopping;

  public Readiness(CamelContext context) {
    this.context = context;
    this.node = Node.of(context);
    database =
        node.hasLedger()
            ? new Probe("database", node.ledger().outage(), node.ledger()::ping)
            : null;
    broker = new Probe("broker", node.broker().outage(), node.broker().newPing()::send);
  }

  public void start() {
    probes().forEach(Probe::start);
    started = true;
  }

  /** A standalone worker waits for its running jobs while Camel still counts as started. */
  public void stopping() {
    stopping = true;
  }

  public boolean hasStarted() {
    return started;
  }

  public List<Check> checks() {
    if (database == null) {
      return List.of(Check.of("broker", broker.trouble()));
    }
    return List.of(
        Check.of("database", database.trouble().or(node.ledger().outage()::cause)),
        Check.of("broker", broker.trouble()),
        Check.of("consumers", consumerTrouble()));
  }

  /** Why it is no use asking the database now. */
  public Optional<String> databaseTrouble() {
    return database == null ? Optional.empty() : database.trouble();
  }

  /** Whether it still asks all that {@code current} uses. */
  boolean covers(Node current) {
    return node.equals(current) && current.hasLedger() == (database != null);
  }

  /**
   * Whether the check's first round trip has ended, well or badly. Until then its {@code UP} is a
   * guess.
   */
  boolean awaitFirst(String check, Duration patience) throws InterruptedException {
    for (Probe probe : probes()) {
      if (probe.name.equals(check)) {
        return probe.asked.await(patience.toMillis(), TimeUnit.MILLISECONDS);
      }
    }
    return true;
  }

  private List<Probe> probes() {
    return database == null ? List.of(broker) : List.of(database, broker);
  }

  private Optional<String> consumerTrouble() {
    Map<String, String> troubles = node.troubles();
    if (stopping || !context.isStarted()) {
      return Optional.of("the worker is starting or stopping");
    }
    return Optional.of(
            troubles.entrySet().stream()
                .map(each -> "queue " + each.getKey() + ": " + each.getValue())
                .collect(Collectors.joining("; ")))
        .filter(all -> !all.isEmpty());
  }

  @Override
  public void close() {
    probes().forEach(probe -> probe.loop.stop());
  }

  /** A server that has gone silent fails no call for a long time, so its last answer is timed. */
  private final class Probe {
    private final String name;
    private final CountDownLatch asked = new CountDownLatch(1);
    private final Loop loop;
    private final Runnable ask;
    private volatile long answeredNanos = System.nanoTime();
    private volatile @Nullable String failure;

    Probe(String name, Outage outage, Runnable ask) {
      this.name = name;
      this.ask = ask;
      this.loop = new Loop("probe-" + name, outage, this::runOnce);
    }

    void start() {
      answeredNanos = System.nanoTime();
      loop.start();
    }

    private Duration runOnce() {
      try {
        ask.run();
        answeredNanos = System.nanoTime();
        failure = null;
        return EVERY;
      } catch (ServerFailure e) {
        failure = e.getMessage();
        // A stop closes the connections, and that is no outage to log.
        if (context.isStarted()) {
          throw e;
        }
        return EVERY;
      } finally {
        asked.countDown();
      }
    }

    Optional<String> trouble() {
      Duration quiet = Duration.ofNanos(System.nanoTime() - answeredNanos);
      return Optional.ofNullable(failure)
          .or(
              () ->
                  started && quiet.compareTo(SILENCE) > 0
                      ? Optional.of("no answer for " + Durations.format(quiet))
                      : Optional.empty());
    }
  }
}
