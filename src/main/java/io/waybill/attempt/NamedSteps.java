package io.waybill.attempt;

import io.waybill.runtime.text.Texts;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/**
 * Where an attempt is, and where it failed, by the ids of a route's steps or a function's names.
 */
public final class NamedSteps {
  /** The exchange property with the id of the innermost running step that was given one. */
  public static final String CURRENT = "CamelWaybillStepId";

  /** Weak, since a route may catch any number. */
  private @Nullable Map<Throwable, String> thrownBy;

  NamedSteps() {}

  public static @Nullable String current(Exchange exchange) {
    return exchange.getProperty(CURRENT) instanceof String id ? id : null;
  }

  /** Only the innermost step is noted, and not the steps that the failure then passes through. */
  public synchronized void threw(String step, Throwable failure) {
    if (thrownBy == null) {
      thrownBy = new WeakHashMap<>();
    }
    thrownBy.putIfAbsent(failure, step);
  }

  /** The step that threw the innermost of its causes. */
  public synchronized @Nullable String origin(Throwable failure) {
    String step = null;
    try {
      for (Throwable cause : Texts.causes(failure)) {
        step = thrownBy == null ? null : thrownBy.getOrDefault(cause, step);
      }
    } catch (RuntimeException | StackOverflowError brokenException) {
      // getCause is the user's code too.
    }
    return step;
  }
}
