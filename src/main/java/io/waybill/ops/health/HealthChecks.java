package io.waybill.ops.health;

import io.waybill.ops.health.Readiness.Check;
import io.waybill.worker.Node;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.camel.CamelContext;
import org.apache.camel.health.HealthCheck;
import org.apache.camel.health.HealthCheckRepository;
import org.apache.camel.health.HealthCheckResultBuilder;
import org.jspecify.annotations.Nullable;

/** {@link Readiness} as Camel's health checks. No server is asked until a host first calls one. */
final class HealthChecks implements HealthCheckRepository {
  private static final String GROUP = "waybill";

  /** Under the second that Kubernetes gives a probe, for both servers together. */
  private static final Duration FIRST_ANSWER = Duration.ofMillis(400);

  private final CamelContext context;
  private final Map<String, HealthCheck> byName = new ConcurrentHashMap<>();
  private volatile boolean enabled = true;
  private @Nullable Readiness readiness;
  private boolean started;
  private boolean stopping;

  HealthChecks(CamelContext context) {
    this.context = context;
  }

  @Override
  public String getId() {
    return GROUP;
  }

  @Override
  public boolean isEnabled() {
    return enabled;
  }

  @Override
  public void setEnabled(boolean enabled) {
    this.enabled = enabled;
  }

  @Override
  public Stream<HealthCheck> stream() {
    return current().filter(any -> enabled).stream()
        .flatMap(each -> each.checks().stream())
        .map(check -> byName.computeIfAbsent(check.name(), One::new));
  }

  /** The context begins to start, perhaps for a second time. */
  synchronized void open() {
    stopping = false;
  }

  /** The context begins to stop. */
  void close() {
    Readiness last;
    synchronized (this) {
      stopping = true;
      last = readiness;
    }
    // Outside the lock, since a silent server holds it up.
    Optional.ofNullable(last).ifPresent(Readiness::close);
  }

  private synchronized Optional<Readiness> current() {
    Node node = Node.existing(context).orElse(null);
    if (node != null && !stopping && (readiness == null || !readiness.covers(node))) {
      Optional.ofNullable(readiness).ifPresent(Readiness::close);
      readiness = new Readiness(context);
      started = false;
    }
    return Optional.ofNullable(readiness);
  }

  private synchronized Optional<Readiness> running() {
    Optional<Readiness> running = current().filter(any -> !stopping && context.isStarted());
    if (running.isPresent() && !started) {
      started = true;
      running.get().start();
    }
    return running;
  }

  private Optional<String> trouble(String name) {
    Readiness running = running().orElse(null);
    if (running == null) {
      return Optional.of("the worker is starting or stopping");
    }
    try {
      if (!running.awaitFirst(name, FIRST_ANSWER)) {
        return Optional.of("no answer yet");
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return Optional.of("no answer yet");
    }
    return running.checks().stream()
        .filter(check -> check.name().equals(name))
        .findFirst()
        .map(Check::message);
  }

  private final class One implements HealthCheck {
    private final String name;
    private volatile boolean wanted = true;

    One(String name) {
      this.name = name;
    }

    @Override
    public String getId() {
      return GROUP + "-" + name;
    }

    @Override
    public String getGroup() {
      return GROUP;
    }

    @Override
    public boolean isEnabled() {
      return wanted;
    }

    @Override
    public void setEnabled(boolean enabled) {
      wanted = enabled;
    }

    @Override
    public Result call(Map<String, Object> options) {
      HealthCheckResultBuilder result =
          HealthCheckResultBuilder.on(this)
              .detail(CHECK_ID, getId())
              .detail(CHECK_GROUP, GROUP)
              .detail(CHECK_KIND, Kind.READINESS);
      if (!wanted) {
        return result.unknown().detail(CHECK_ENABLED, false).build();
      }
      return trouble(name).map(why -> result.down().message(why)).orElseGet(result::up).build();
    }
  }
}
