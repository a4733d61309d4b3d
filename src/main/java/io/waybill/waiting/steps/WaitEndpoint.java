package io.waybill.waiting.steps;

import io.waybill.job.Wait;
import io.waybill.runtime.text.BadInput;
import io.waybill.waiting.Parking;
import org.apache.camel.Consumer;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.support.DefaultEndpoint;
import org.apache.camel.support.DefaultProducer;

/** A step at which a job parks. */
abstract class WaitEndpoint extends DefaultEndpoint {
  private final String scheme;

  WaitEndpoint(String uri, WaitComponent component) {
    super(uri, component);
    this.scheme = uri.substring(0, uri.indexOf(':'));
  }

  /** Checks the options. */
  abstract Wait waitsFor();

  /** Checks the option that says whether the route goes on after a wait that has failed. */
  boolean continues() {
    return false;
  }

  @Override
  public boolean isRemote() {
    return false;
  }

  @Override
  public Producer createProducer() {
    Wait wait = waitsFor();
    boolean continues = continues();
    return new DefaultProducer(this) {
      @Override
      public void process(Exchange exchange) throws Exception {
        Parking.stopAt(exchange, scheme, wait, continues);
      }
    };
  }

  @Override
  public Consumer createConsumer(Processor processor) {
    throw new BadInput(scheme + ": is a step; use it with to, not from");
  }

  boolean isContinue(String option, String value) {
    if (!value.matches("(?i)fail|continue")) {
      throw new BadInput(option + " of " + scheme + ": is '" + value + "'; write fail or continue");
    }
    return value.equalsIgnoreCase("continue");
  }
}
