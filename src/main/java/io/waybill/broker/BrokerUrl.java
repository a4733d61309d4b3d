package io.waybill.broker;

import com.rabbitmq.client.Address;
import com.rabbitmq.client.ConnectionFactory;
import io.waybill.job.BadInput;
import io.waybill.job.ServerUrl;
import io.waybill.job.Texts;
import io.waybill.runtime.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Objects;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** The broker setting: {@code amqp://} or {@code amqps://}, with one host or several. */
final class BrokerUrl {
  private static final String SETTING = "waybill.amqp.url (WAYBILL_AMQP_URL)";

  // The client decodes header tables recursively, and a sender can nest one 26,000 deep.
  private static final long READER_STACK_BYTES = 64L * 1024 * 1024;

  private final ServerUrl url;

  BrokerUrl(String text) {
    url = ServerUrl.parse(SETTING, text, "amqp", "amqps");
  }

  List<Address> addresses() {
    int usual = isTls() ? 5671 : 5672;
    return url.hosts().stream().map(host -> new Address(host.name(), host.portOr(usual))).toList();
  }

  ConnectionFactory newFactory() {
    ConnectionFactory factory = new ConnectionFactory();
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
    factory.setThreadFactory(Threads.named("amqp", READER_STACK_BYTES));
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

  private SSLContext tls() {
    String authorities = url.query().get("cacertfile");
    try {
      return authorities == null ? SSLContext.getDefault() : trusting(Path.of(authorities));
    } catch (GeneralSecurityException | IOException e) {
      throw new BadInput(
          SETTING + " has a cacertfile that cannot be read: " + Texts.rootMessage(e));
    }
  }

  private static SSLContext trusting(Path pem) throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
    store.load(null, null);
    try (InputStream file = Files.newInputStream(pem)) {
      for (Certificate each : CertificateFactory.getInstance("X.509").generateCertificates(file)) {
        store.setCertificateEntry("authority-" + store.size(), each);
      }
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(null, trust.getTrustManagers(), null);
    return context;
  }

  @Override
  public String toString() {
    return url.toString();
  }
}
