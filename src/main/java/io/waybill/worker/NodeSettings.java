package io.waybill.worker;

import io.waybill.broker.Broker;
import io.waybill.job.Durations;
import io.waybill.ledger.Ledger;
import java.time.Duration;
import java.util.Optional;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;

/** The {@code waybill.*} settings: the component's, else Camel's properties and the environment. */
record NodeSettings(WaybillComponent component) {
  private static final String AMQP_URL = "waybill.amqp.url";

  /** Whether {@code context} names a broker in its properties. */
  static boolean namesBroker(CamelContext context) {
    return value(context, AMQP_URL).isPresent();
  }

  String amqpUrl() {
    return Optional.ofNullable(component.getAmqpUrl())
        .or(() -> value(AMQP_URL))
        .orElseThrow(Broker::missingUrl);
  }

  Ledger ledger() {
    DataSource host = component.getDataSource();
    return host != null
        ? Ledger.on(host)
        : Ledger.at(
            Optional.ofNullable(component.getDbUrl())
                .or(() -> value("waybill.db.url"))
                .orElseThrow(Ledger::missingUrl));
  }

  /** How long a claim outlives its last heartbeat. */
  Duration lapse() {
    return duration("waybill.lapse", "15s");
  }

  /** How often the ledger's queued jobs are counted against the broker's messages. */
  Duration auditInterval() {
    return duration("waybill.auditInterval", "15s");
  }

  /** How long a delivery may wait for a slot. */
  Duration maxWait() {
    return duration("waybill.maxWait", "10m");
  }

  private Duration duration(String name, String fallback) {
    return Durations.parsePositive(name, value(name).orElse(fallback));
  }

  private Optional<String> value(String name) {
    return value(component.getCamelContext(), name);
  }

  private static Optional<String> value(CamelContext context, String name) {
    return context.getPropertiesComponent().resolveProperty(name).filter(text -> !text.isBlank());
  }
}
