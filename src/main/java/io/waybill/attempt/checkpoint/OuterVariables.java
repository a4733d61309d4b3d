package io.waybill.attempt.checkpoint;

import io.waybill.api.PermanentFailure;
import io.waybill.runtime.text.Texts;
import java.io.OutputStream;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.StreamCache;
import org.apache.camel.support.DefaultExchange;
import org.jspecify.annotations.Nullable;

/**
 * Notices when a checkpointed endpoint reads a variable of the route that called it. No checkpoint
 * covers those, so it does not get them. Each has a stand-in that poses as a stream, because Camel
 * rewinds a stream whenever its variable is read, in any language or bean.
 */
public final class OuterVariables {
  private final String step;
  private volatile boolean watching;
  private volatile @Nullable String read;

  private OuterVariables(String step) {
    this.step = step;
  }

  static OuterVariables watch(Exchange outer, Exchange inner, String step) {
    OuterVariables variables = new OuterVariables(step);
    if (outer.hasVariables()) {
      for (String name : outer.getVariables().keySet()) {
        inner.setVariable(name, variables.new StandIn(name));
      }
    }
    variables.watching = true;
    return variables;
  }

  /** Whether this Camel lets a read be noticed. */
  public static boolean areNoticed(CamelContext context) {
    Exchange exchange = new DefaultExchange(context);
    exchange.setVariable("probe", true);
    Exchange inner = new DefaultExchange(context);
    watch(exchange, inner, "");
    try {
      inner.getVariable("probe");
      return false;
    } catch (PermanentFailure noticed) {
      return true;
    }
  }

  /** Also if the endpoint has caught the failure, since its output is then made up. */
  void throwIfRead() {
    String name = read;
    if (name != null) {
      throw new PermanentFailure(
          "waybill-checkpoint:%s reads the variable '%s' of the route that calls it, but gets only the body; put the value in the body"
              .formatted(step, Texts.oneLine(name)));
    }
  }

  private final class StandIn implements StreamCache {
    private final String name;

    StandIn(String name) {
      this.name = name;
    }

    @Override
    public void reset() {
      if (watching) {
        read = name;
        throwIfRead();
      }
    }

    @Override
    public void writeTo(OutputStream out) {
      reset();
    }

    @Override
    public StreamCache copy(Exchange exchange) {
      return this;
    }

    @Override
    public boolean inMemory() {
      return true;
    }

    @Override
    public long length() {
      return 0;
    }

    @Override
    public long position() {
      return 0;
    }

    /** A log of all variables is no read. */
    @Override
    public String toString() {
      return "";
    }
  }
}
