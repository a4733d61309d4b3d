package io.waybill.call.wire;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import io.waybill.attempt.Clock;
import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.ReplyShare;
import io.waybill.runtime.text.BadInput;
import io.waybill.support.Child;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedTrustManager;
import jdk.net.ExtendedSocketOptions;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.HttpHost;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Names here reach only the test's own proxy, which looks none up. */
class ConnectionsTest {
  private static final String KEPT_ALIVE = "true 30 15 8";

  /** The options of each socket, as they were at its handshake. */
  private static final Queue<String> handshakes = new ConcurrentLinkedQueue<>();

  private static SSLContext usual;
  private static HttpServer plain;
  private static HttpsServer secure;

  @BeforeAll
  static void startServers(@TempDir Path folder) throws Exception {
    Path file = folder.resolve("server.p12");
    List<String> keytool =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(),
                "-keystore",
                file.toString()));
    keytool.addAll(
        List.of(
            "-genkeypair -keyalg EC -storepass secret -dname CN=my_model.test -ext san=ip:127.0.0.1"
                .split(" ")));
    Child.run(keytool, Map.of()).orFail();
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(KeyStore.getInstance(file.toFile(), "secret".toCharArray()), "secret".toCharArray());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), new TrustManager[] {new NotingTrust()}, null);
    usual = SSLContext.getDefault();
    SSLContext.setDefault(context);

    InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
    plain = HttpServer.create(anyPort, 0);
    secure = HttpsServer.create(anyPort, 0);
    secure.setHttpsConfigurator(new HttpsConfigurator(context));
    for (HttpServer server : List.of(plain, secure)) {
      server.createContext(
          "/",
          http -> {
            try (http) {
              byte[] body = http.getRequestBody().readAllBytes();
              http.sendResponseHeaders(200, body.length);
              http.getResponseBody().write(body);
            }
          });
      server.start();
    }
  }

  @AfterAll
  static void stopServers() {
    SSLContext.setDefault(usual);
    plain.stop(0);
    secure.stop(0);
  }

  @Test
  void httpsGoesThroughTheProxyWithItsLoginAndTheServersNameIsStillChecked() throws Exception {
    try (LoopbackProxy proxy = new LoopbackProxy("me:p@ss+", secure.getAddress().getPort())) {
      Map<String, String> environment = Map.of("HTTPS_PROXY", proxy.url("me:p%40ss+"));
      handshakes.clear();

      assertThat(send(environment, "https://my_model.test/v1").text()).isEqualTo("{}");
      assertThat(proxy.seen).containsExactly("CONNECT my_model.test:443 HTTP/1.1");
      assertThat(handshakes).containsExactly(KEPT_ALIVE);
      assertUnsent(environment, "https://other.test/v1", "other.test");
      assertUnsent(Map.of("HTTPS_PROXY", proxy.url("me:wrong")), "https://my_model.test/v1", "407");
    }
  }

  @Test
  void httpGoesThroughItsOwnProxy() throws Exception {
    try (LoopbackProxy proxy = new LoopbackProxy("me:pass", plain.getAddress().getPort())) {
      assertThat(
              send(Map.of("http_proxy", proxy.url("me:pass")), "http://my_model.test:8000/v1")
                  .text())
          .isEqualTo("{}");
      assertThat(proxy.seen).containsExactly("POST http://my_model.test:8000/v1 HTTP/1.1");
    }
  }

  @Test
  void silentConnectionIsKeptAliveWithAndWithoutTls() throws Exception {
    handshakes.clear();
    send(Map.of(), "https://127.0.0.1:" + secure.getAddress().getPort() + "/");
    assertThat(handshakes).containsExactly(KEPT_ALIVE);

    try (Socket socket =
        new Socket(InetAddress.getLoopbackAddress(), plain.getAddress().getPort())) {
      new QuietConnection().bind(socket);
      assertThat(keepAlive(socket)).isEqualTo(KEPT_ALIVE);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "'', a.test, true",
    "'', localhost, false",
    "*, a.test, false",
    "'b.test, a.test', api.a.test, false",
    ".a.test, a.test, false",
    "a.test, data.test, true",
    "a.test:443, a.test, false",
    "a.test:8443, a.test, true",
    "192.0.2.0/25, 192.0.2.127, false",
    "192.0.2.0/25, 192.0.2.128, true",
  })
  void noProxyNamesHostsDomainsAndNetworks(String exceptions, String host, boolean proxied)
      throws Exception {
    Proxies proxies = new Proxies(Map.of("HTTPS_PROXY", "127.0.0.1:1", "NO_PROXY", exceptions));

    assertThat(
            proxies.determineProxy(new HttpHost("https", host, 443), HttpClientContext.create())
                != null)
        .isEqualTo(proxied);
  }

  @Test
  void mistakenProxyIsRefusedWithoutItsPassword() {
    assertThatThrownBy(() -> new Proxies(Map.of("HTTPS_PROXY", "socks5://me:secret@localhost:1")))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining("HTTPS_PROXY must look like")
        .hasMessageNotContaining("secret");
  }

  private static void assertUnsent(Map<String, String> environment, String url, String why) {
    assertThatThrownBy(() -> send(environment, url))
        .hasMessageContaining(why)
        .isInstanceOfSatisfying(Sending.NoReply.class, e -> assertThat(e.wasSent()).isFalse());
  }

  private static Reply send(Map<String, String> environment, String url) throws Exception {
    Post post =
        new Post(HttpUrl.parse(url).orElseThrow(), Map.of(), List.of(), "{}".getBytes(UTF_8));
    try (Connections connections = new Connections(environment);
        ReplyRoom room = new ReplyRoom(new ReplyShare(new Clock()))) {
      return connections.prepare(post).send(room);
    }
  }

  private static String keepAlive(Socket socket) {
    try {
      return "%s %s %s %s"
          .formatted(
              socket.getKeepAlive(),
              socket.getOption(ExtendedSocketOptions.TCP_KEEPIDLE),
              socket.getOption(ExtendedSocketOptions.TCP_KEEPINTERVAL),
              socket.getOption(ExtendedSocketOptions.TCP_KEEPCOUNT));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Trusts the test's server, and is the one place that is shown the client's socket. */
  private static final class NotingTrust extends X509ExtendedTrustManager {
    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) {
      handshakes.add(keepAlive(socket));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) {}

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
