package io.waybill.testkit;

import io.waybill.runtime.text.TextFiles;
import java.util.Objects;
import org.apache.camel.CamelContext;
import org.apache.camel.RoutesBuilder;
import org.apache.camel.spi.Resource;
import org.apache.camel.support.PluginHelper;
import org.apache.camel.support.ResourceHelper;
import org.apache.camel.test.junit5.CamelTestSupport;
import org.jspecify.annotations.Nullable;

/**
 * A {@link CamelTestSupport} in which {@code from("waybill:QUEUE")} runs behind the real worker
 * route, with the ledger in memory and the test as the broker.
 *
 * <p>What a route sends to Waybill's other endpoints arrives at a mock of the same name, such as
 * {@code mock:waybill:other-queue}, {@code mock:waybill-publish:events} or {@code
 * mock:jdbc:waybill}. All {@code sql:} steps on the ledger's database share {@code mock:sql}. So an
 * {@code onCommit} route runs, but its SQL does not.
 */
public abstract class WaybillTestSupport extends CamelTestSupport {
  private @Nullable StandIns standIns;

  protected WaybillTestSupport() {}

  @Override
  protected CamelContext createCamelContext() throws Exception {
    CamelContext created = super.createCamelContext();
    TextFiles.useForRoutes(created);
    standIns = StandIns.install(created);
    return created;
  }

  /** The queue that one of the routes under test consumes. */
  protected final TestQueue queue(String name) {
    return Objects.requireNonNull(standIns, "call super.createCamelContext()").queue(name);
  }

  /** The routes of a YAML file, for {@code createRouteBuilder} to return. */
  protected final RoutesBuilder yaml(String path) throws Exception {
    Resource file = ResourceHelper.resolveMandatoryResource(context, "file:" + path);
    return PluginHelper.getRoutesLoader(context).findRoutesBuilders(file).iterator().next();
  }
}
