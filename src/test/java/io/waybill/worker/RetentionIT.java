package io.waybill.worker;

import static io.waybill.support.Rig.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.support.Rig;
import java.util.Properties;
import org.apache.camel.CamelContext;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.impl.DefaultCamelContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class RetentionIT {
  @RegisterExtension final Rig rig = new Rig();

  @Test
  void embeddedWorkerPrunesByItsRetention() throws Exception {
    CamelContext host = rig.closeLater(new DefaultCamelContext());
    Properties settings = new Properties();
    settings.put("waybill.amqp.url", rig.wire.url());
    settings.put("waybill.db.url", rig.db.url());
    settings.put("waybill.retention", "200ms");
    host.getPropertiesComponent().setInitialProperties(settings);
    RouteBuilder.addRoutes(host, routes -> routes.from(rig.uri("")).setBody().constant("done"));
    host.start();

    rig.submit("a", "1");

    eventually(() -> assertThat(rig.job("a", "pruned_at")).isNotNull());
    assertThat(rig.job("a", "state")).isEqualTo("done");
  }
}
