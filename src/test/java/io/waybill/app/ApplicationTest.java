package io.waybill.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.ReservedPort;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.support.service.ServiceSupport;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ApplicationTest {
  @AutoClose private final ReservedPort reserved = new ReservedPort();

  private static final class NeedsAMissingJar extends ServiceSupport implements Processor {
    @Override
    protected void doStart() {
      throw new NoClassDefFoundError("com/example/Missing");
    }

    @Override
    public void process(Exchange exchange) {}
  }

  /** Karaf tries the start again in the same JVM. */
  @Test
  void startThatFailsOnAMissingClassGivesItsPortBack() {
    int port = reserved.number();
    Settings settings =
        Settings.of(
            Map.of(
                "waybill.amqp.url", "amqp://127.0.0.1:1",
                "waybill.db.url", "postgres://127.0.0.1:1/none",
                "waybill.http.port", Integer.toString(port)));
    RouteBuilder routes =
        new RouteBuilder() {
          @Override
          public void configure() {
            from("direct:in").process(new NeedsAMissingJar());
          }
        };

    assertThatThrownBy(
            () ->
                Application.start(
                    settings, getClass().getClassLoader(), List.of(), List.of(routes)))
        .hasStackTraceContaining("com/example/Missing");

    assertThatCode(() -> listenBriefly(port)).doesNotThrowAnyException();
  }

  @Test
  void routeFileMayHaveMoreDotsInItsName(@TempDir Path folder) throws IOException {
    Files.writeString(
        folder.resolve("orders.v2.camel.yaml"),
        "- route: {id: orders, from: {uri: 'direct:in', steps: [log: x]}}");

    try (Application started =
        Application.start(
            Settings.of(Map.of()),
            getClass().getClassLoader(),
            RouteFolder.read(folder),
            List.of())) {
      assertThat(started.context().getRouteIds()).contains("orders");
    }
  }

  private static void listenBriefly(int port) throws IOException {
    new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
  }
}
