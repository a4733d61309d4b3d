package io.waybill.app;

import io.waybill.attempt.Attempt;
import io.waybill.job.Claim;
import io.waybill.runtime.text.Texts;
import org.apache.camel.Exchange;
import org.apache.camel.spi.CamelLogger;
import org.apache.camel.spi.LogListener;

/** Starts the lines of a job's {@code log} steps as Waybill starts its own. */
final class JobLogs implements LogListener {
  @Override
  public String onLog(Exchange exchange, CamelLogger logger, String message) {
    // From the claim, because a step may have removed or overwritten the headers.
    Attempt attempt = exchange.getProperty(Attempt.PROPERTY, Attempt.class);
    if (attempt == null) {
      return message;
    }
    Claim claim = attempt.claim();
    // On one line, so that a payload in the message cannot pass for another job's line.
    return Texts.oneLine(
        "queue="
            + claim.queue()
            + " job="
            + claim.id()
            + " attempt="
            + claim.attempt()
            + " "
            + message);
  }
}
