package io.waybill.bench;

import com.rabbitmq.client.AMQP;
import io.waybill.api.WaybillHeaders;
import org.apache.camel.Endpoint;
import org.apache.camel.ProducerTemplate;

/** The ways into Waybill. */
enum Way {
  FILE,
  ROUTE,
  HTTP,
  HTTP_BULK,
  SQL,
  SQL_BULK,
  AMQP,
  AMQP_BULK;

  Sender open(Site site, WaybillWorker worker) throws Exception {
    return switch (this) {
      case FILE -> new FileSender(site.queue, worker.settings, Site.PAYLOAD.length);
      case ROUTE -> Clients.oneAtATime(() -> route(site, worker));
      case HTTP -> Clients.oneAtATime(() -> new HttpSender(worker.front(), site.queue));
      case HTTP_BULK -> Clients.inBatches(() -> new HttpSender(worker.front(), site.queue));
      case SQL -> Clients.oneAtATime(() -> new SqlSender(site));
      case SQL_BULK -> Clients.inBatches(() -> new SqlSender(site));
      case AMQP -> Clients.oneAtATime(() -> new AmqpSender(site, "waybill"));
      case AMQP_BULK -> Clients.inBatches(() -> new AmqpSender(site, "waybill"));
    };
  }

  private static Sender route(Site site, WaybillWorker worker) {
    ProducerTemplate template = worker.application.context().createProducerTemplate();
    Endpoint queue = worker.application.context().getEndpoint("waybill:" + site.queue);
    return (number, one) ->
        template.sendBodyAndHeader(queue, Site.PAYLOAD, WaybillHeaders.SUBMIT_ID, Site.id(number));
  }
}
