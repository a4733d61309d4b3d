package io.waybill.attempt;

import java.util.ArrayList;
import java.util.List;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/**
 * One try of a step that Camel's error handler may redeliver. Such a step can be a whole route, and
 * what that route counted in a failed try must not be counted again in the next.
 */
public final class StepTry {
  /** The exchange property with the innermost try. A copy of an exchange inherits it. */
  public static final String PROPERTY = "CamelWaybillStepTry";

  private final @Nullable StepTry outer;
  private final List<Runnable> undoing = new ArrayList<>(0);

  private StepTry(@Nullable StepTry outer) {
    this.outer = outer;
  }

  public static StepTry begin(Exchange exchange) {
    StepTry begun = new StepTry(of(exchange));
    exchange.setProperty(PROPERTY, begun);
    return begun;
  }

  /** Runs {@code undo} before each redelivery of a step that {@code exchange} is now in. */
  public static void onRedelivery(Exchange exchange, Runnable undo) {
    for (StepTry each = of(exchange); each != null; each = each.outer) {
      synchronized (each) {
        each.undoing.add(undo);
      }
    }
  }

  public void end(Exchange exchange) {
    exchange.setProperty(PROPERTY, outer);
  }

  public synchronized void undo() {
    undoing.forEach(Runnable::run);
  }

  private static @Nullable StepTry of(Exchange exchange) {
    return exchange.getProperty(PROPERTY) instanceof StepTry current ? current : null;
  }
}
