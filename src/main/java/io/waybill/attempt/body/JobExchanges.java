package io.waybill.attempt.body;

import io.waybill.api.WaybillHeaders;
import io.waybill.job.Claim;
import java.io.IOException;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePattern;
import org.apache.camel.Message;
import org.apache.camel.support.DefaultExchange;
import org.apache.camel.support.DefaultPooledExchange;

/** Makes the exchanges that a user's steps see. */
public final class JobExchanges {
  private JobExchanges() {}

  /** In no pool. But a split on a host that pools exchanges can copy only the pooled kind. */
  public static Exchange create(Endpoint from, ExchangePattern pattern) {
    return from.getCamelContext()
            .getCamelContextExtension()
            .getProcessorExchangeFactory()
            .isPooled()
        ? DefaultPooledExchange.newFromEndpoint(from, pattern)
        : DefaultExchange.newFromEndpoint(from, pattern);
  }

  public static void nameJob(Message message, Claim claim) throws IOException {
    message.setHeader(WaybillHeaders.JOB_ID, claim.id());
    message.setHeader(WaybillHeaders.QUEUE, claim.queue());
    if (claim.owners().tenant() != null) {
      message.setHeader(WaybillHeaders.TENANT, claim.owners().tenant());
    }
    if (claim.group() != null) {
      message.setHeader(WaybillHeaders.GROUP, claim.group());
    }
    message.setHeader(WaybillHeaders.ATTEMPT, claim.attempt());
    message.setHeader(WaybillHeaders.HEADERS, Bodies.readHeaders(claim.headers()));
  }
}
