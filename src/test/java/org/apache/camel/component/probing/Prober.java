package org.apache.camel.component.probing;

import org.apache.camel.Exchange;
import org.apache.camel.Processor;

/** Asks for a body as Camel's components do, and from a package like theirs. */
public record Prober(Class<?> type) implements Processor {
  @Override
  public void process(Exchange exchange) {
    if (exchange.getMessage().getBody(type) == null) {
      exchange.getMessage().setBody("not that type");
    }
  }
}
