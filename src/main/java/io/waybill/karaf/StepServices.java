package io.waybill.karaf;

import io.waybill.api.RetryLater;
import io.waybill.api.Step;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;
import org.osgi.util.tracker.ServiceTracker;

/** The steps that other bundles offer. */
final class StepServices extends ServiceTracker<Step, StepServices.Borrowed> {
  private static final long RETURN_SECONDS = 30;

  StepServices(BundleContext bundle) {
    super(bundle, Step.class, null);
  }

  /** Of several with one name, the one with the highest ranking. */
  Optional<Step> find(String name) {
    return getTracked().entrySet().stream()
        .filter(service -> name.equals(service.getKey().getProperty(Step.NAME)))
        .filter(service -> !service.getValue().isLeaving())
        .<Step>map(Map.Entry::getValue)
        .findFirst();
  }

  @Override
  public @Nullable Borrowed addingService(ServiceReference<Step> reference) {
    Bundle owner = reference.getBundle();
    Step step = context.getService(reference);
    return step == null ? null : new Borrowed(step, owner);
  }

  /** Holds up the other bundle's stop, so that its running jobs keep their classes to the end. */
  @Override
  public void removedService(ServiceReference<Step> reference, Borrowed step) {
    step.giveBack();
    context.ungetService(reference);
    // They hold the classes of the step's results.
    Json.MAPPER.clearCaches();
  }

  static final class Borrowed implements Step {
    private final Step step;
    private final Bundle owner;
    private final Semaphore calls = new Semaphore(Integer.MAX_VALUE);
    private volatile boolean leaving;

    Borrowed(Step step, Bundle owner) {
      this.step = step;
      this.owner = owner;
    }

    /** OSGi unregisters a service only after its bundle's stop() has closed what the step uses. */
    boolean isLeaving() {
      return leaving || owner.getState() == Bundle.STOPPING;
    }

    @Override
    public @Nullable Object run(Job job) throws Exception {
      if (isLeaving() || !calls.tryAcquire()) {
        throw new RetryLater(Duration.ZERO, "the step is being withdrawn");
      }
      Thread thread = Thread.currentThread();
      ClassLoader ours = thread.getContextClassLoader();
      thread.setContextClassLoader(step.getClass().getClassLoader());
      try {
        return step.run(job);
      } catch (Exception | LinkageError e) {
        if (isLeaving() && !(e instanceof RetryLater)) {
          throw new RetryLater(
              Duration.ZERO, "the step failed as it was withdrawn: " + Texts.rootMessage(e));
        }
        throw e;
      } finally {
        thread.setContextClassLoader(ours);
        calls.release();
      }
    }

    void giveBack() {
      leaving = true;
      try {
        var unused = calls.tryAcquire(Integer.MAX_VALUE, RETURN_SECONDS, TimeUnit.SECONDS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
