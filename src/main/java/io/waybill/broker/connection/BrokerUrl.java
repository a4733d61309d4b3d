package io.waybill.broker.connection;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.DefaultSaslConfig;
import com.rabbitmq.client.SaslConfig;
import io.waybill.runtime.Threads;
import io.waybill.runtime.settings.IgnoredParameters;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.ServerUrl;
import io.waybill.runtime.text.Texts;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import javax.net.ssl.SSLContext;

/** The broker setting: {@code amqp://} or {@code amqps://}, with one host or several. */
public final class BrokerUrl {
  private static final String SETTING = "waybill.amqp.url (WAYBILL_AMQP_URL)";

  private static final Set<String> PARAMETERS =
      Set.of("heartbeat", "connection_timeout", "auth_mechanism");
  private static final Set<String> TLS_PARAMETERS = Set.of("cacertfile", "certfile", "keyfile");

  private final ServerUrl url;

  public BrokerUrl(String text) {
    url = ServerUrl.parse(SETTING, text, "amqp", "amqps");
    url.query()
        .forEach(
            (name, value) -> {
              if (!PARAMETERS.contains(name) && !(isTls() && TLS_PARAMETERS.contains(name))) {
                IgnoredParameters.report(SETTING, name, value);
              }
            });
  }

  List<Address> addresses() {
    int usual = isTls() ? 5671 : 5672;
    return url.hosts().stream().map(host -> new Address(host.name(), host.portOr(usual))).toList();
  }

  ConnectionFactory newFactory() {
    ConnectionFactory factory = new BrokerConnections();
    factory.setSaslConfig(mechanism());
    factory.setUsername(Objects.requireNonNullElse(url.user(), "guest"));
    factory.setPassword(Objects.requireNonNullElse(url.password(), "guest"));
    // Strictly a trailing slash names the empty host, but providers print it for the default one.
    factory.setVirtualHost(url.path().isEmpty() ? "/" : url.path());
    factory.setRequestedHeartbeat(number("heartbeat", 5));
    factory.setConnectionTimeout(number("connection_timeout", 5000));
    factory.setChannelRpcTimeout(20_000);
    // Recovery would move deliveries to a new channel, where their tags mean something else.
    factory.setAutomaticRecoveryEnabled(false);
    // Past this size the client drops the connection, and would meet the same message again.
    factory.setMaxInboundMessageBodySize(Integer.MAX_VALUE);
    factory.setThreadFactory(Threads.named("amqp"));
    factory.setExceptionHandler(new QuietExceptionHandler());
    if (isTls()) {
      factory.useSslProtocol(tls());
      factory.enableHostnameVerification();
    }
    return factory;
  }

  private boolean isTls() {
    return url.scheme().equals("amqps");
  }

  private int number(String name, int fallback) {
    String value = url.query().getOrDefault(name, Integer.toString(fallback));
    if (!value.matches("\\d{1,9}")) {
      throw new BadInput(SETTING + " needs a whole number for " + name);
    }
    return Integer.parseInt(value);
  }

  private SaslConfig mechanism() {
    return switch (url.query().getOrDefault("auth_mechanism", "plain").toLowerCase(Locale.ROOT)) {
      // AMQPLAIN carries the same name and password in another form.
      case "plain", "amqplain" -> DefaultSaslConfig.PLAIN;
      case "external" -> DefaultSaslConfig.EXTERNAL;
      default -> throw new BadInput(SETTING + " needs an auth_mechanism of plain or external");
    };
  }

  private SSLContext tls() {
    String authorities = url.query().get("cacertfile");
    String chain = url.query().get("certfile");
    String key = url.query().get("keyfile");
    if (chain == null && key != null) {
      throw new BadInput(SETTING + " has a keyfile, and needs its certfile too");
    }
    try {
      if (authorities == null && chain == null) {
        return SSLContext.getDefault();
      }
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          chain == null
              ? null
              : PemFiles.presenting(Path.of(chain), Path.of(key == null ? chain : key)),
          authorities == null ? null : PemFiles.trusting(Path.of(authorities)),
          null);
      return context;
    } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
      throw new BadInput(
          SETTING
              + " has a cacertfile, certfile or keyfile that cannot be read: "
              + Texts.rootMessage(e));
    }
  }

  @Override
  public String toString() {
    return url.toString();
  }
}
