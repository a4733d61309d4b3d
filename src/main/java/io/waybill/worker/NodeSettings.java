package io.waybill.worker;

import io.waybill.broker.Broker;
import io.waybill.ledger.db.Ledger;
import io.waybill.runtime.settings.SettingReader;
import io.waybill.runtime.text.Choices;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;

/** The {@code waybill.*} settings: the component's, else Camel's properties and the environment. */
final class NodeSettings {
  private static final String AMQP_URL = "waybill.amqp.url";

  private final WaybillComponent component;
  private final SettingReader settings;

  NodeSettings(WaybillComponent component) {
    this.component = component;
    this.settings = SettingReader.of(component.getCamelContext()).checked();
    // A mistake must fail the start, also where a background thread is the first to ask.
    var unused = retention();
  }

  /** Whether {@code context} names a broker in its properties. */
  static boolean namesBroker(CamelContext context) {
    return SettingReader.of(context).get(AMQP_URL).isPresent();
  }

  String amqpUrl() {
    return Optional.ofNullable(component.getAmqpUrl())
        .or(() -> settings.get(AMQP_URL))
        .orElseThrow(Broker::missingUrl);
  }

  Ledger ledger() {
    DataSource host = component.getDataSource();
    return host != null
        ? Ledger.on(host)
        : Ledger.at(
            Optional.ofNullable(component.getDbUrl())
                .or(() -> settings.get("waybill.db.url"))
                .orElseThrow(Ledger::missingUrl),
            settings.get("waybill.db.pool").orElse(null));
  }

  /** How long a claim outlives its last heartbeat. */
  Duration lapse() {
    return settings.duration("waybill.lapse").orElse(Duration.ofSeconds(15));
  }

  /** How often the ledger's queued jobs are counted against the broker's messages. */
  Duration auditInterval() {
    return settings.duration("waybill.auditInterval").orElse(Duration.ofSeconds(15));
  }

  /** How long a delivery may wait for a slot. */
  Duration maxWait() {
    return settings.duration("waybill.maxWait").orElse(Duration.ofMinutes(10));
  }

  /** How long a job may wait for one model or service. */
  Duration patience() {
    return settings.duration("waybill.patience").orElse(Duration.ofDays(7));
  }

  /** How long after they finish jobs are pruned, if they are. */
  Optional<Duration> retention() {
    return settings.duration("waybill.retention");
  }

  /** For the routes that have no option {@code keepSteps}. */
  boolean keepSteps() {
    String name = "waybill.keepSteps";
    return Choices.parse(name, settings.get(name).orElse("false"), List.of(true, false));
  }

  /** How long a stop waits for running jobs; empty for as long as they take. */
  Optional<Duration> grace() {
    return settings.grace();
  }
}
