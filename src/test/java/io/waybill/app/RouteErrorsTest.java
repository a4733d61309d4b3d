package io.waybill.app;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RouteErrorsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          wireTap: log:hunter2        | a plain value where it needs named options
          lgo: hunter2                | my.camel.yaml:5: Unknown node id: lgo
          log: [hunter2               | my.camel.yaml:
          to: kafak:a?token=hunter2   | route mine: no component serves kafak:; Camel's catalog has no such name
          to: aws2-s3:a?key=hunter2   | aws2-s3:; it is in org.apache.camel:camel-aws2-s3:4.
          to: smtps://me:hunter2@a    | smtps:; it is in org.apache.camel:camel-mail:4.
          to: waybill-checkpoint:kafka:a | kafka:; it is in org.apache.camel:camel-kafka:4.
          setBody: {groovy: hunter2}  | language groovy is missing; it is in org.apache.camel:camel-groovy:4.
          marshal: {jaxb: {contextPath: a}} | format jaxb is missing; it is in org.apache.camel:camel-jaxb:4.
          marshal: {yaml: {}}         | it is in org.apache.camel:camel-snakeyaml:4.
          to: dataformat:gson:marshal | it is in org.apache.camel:camel-gson:4.
          bean: {beanType: a.B}       | route mine: there is no class a.B
          to: waybill:q?concurency=1  | has no option concurency
          """)
  void mistakeInARouteIsOneLineWithNoSecret(String step, String message) throws IOException {
    Files.writeString(
        folder.resolve("my.camel.yaml"),
        "\uFEFF- route:\r\n    id: mine\r\n    from:\r\n      steps:\r\n        - "
            + step
            + "\r\n      uri: direct:in\r\n");
    Throwable failure =
        catchThrowable(
            () ->
                Application.start(
                    Settings.of(
                        Map.of(
                            "waybill.amqp.url",
                            "amqp://127.0.0.1:1",
                            "waybill.db.url",
                            "postgres://127.0.0.1:1/none")),
                    getClass().getClassLoader(),
                    RouteFolder.read(folder),
                    List.of()));

    assertThat(RouteErrors.explain(failure).getMessage())
        .hasLineCount(1)
        .contains(message)
        .doesNotContain("hunter2");
  }

  @Test
  void mistakeInAJavaRouteNamesNoFileOfWaybills() throws Exception {
    try (CamelContext context = new DefaultCamelContext()) {
      RouteBuilder.addRoutes(context, routes -> routes.from("kafak:a").log("run"));

      assertThatThrownBy(context::start)
          .hasMessageContaining("kafak")
          .hasMessageNotContaining("RouteHooks");
    }
  }
}
