package io.waybill.worker;

import io.waybill.attempt.commit.JoiningEndpoint;
import io.waybill.runtime.Proxies;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.component.jdbc.JdbcEndpoint;
import org.apache.camel.spi.Registry;
import org.apache.camel.support.DefaultRegistry;
import org.jspecify.annotations.Nullable;

/**
 * Makes {@code jdbc:waybill}, {@code dataSource=#waybill} and {@code jdbc:waybill-ledger} reach the
 * ledger. Their data sources can be found by name only: bound as beans, they would spoil a host's
 * autowiring of its own.
 */
final class LedgerDataSources implements InvocationHandler {
  private final CamelContext context;
  private final Registry beans;

  private LedgerDataSources(CamelContext context, Registry beans) {
    this.context = context;
    this.beans = beans;
  }

  static void install(CamelContext context) {
    if (context.getRegistry() instanceof DefaultRegistry registry
        && !Proxies.isHandledBy(registry.getFallbackRegistry(), LedgerDataSources.class)) {
      LedgerDataSources sources = new LedgerDataSources(context, registry.getFallbackRegistry());
      registry.setFallbackRegistry(Proxies.of(Registry.class, sources));
      context.getCamelContextExtension().registerEndpointCallback(sources::joining);
    }
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
    if (method.getName().equals("lookupByNameAndType") && arguments[1] == DataSource.class) {
      DataSource ours = named((String) arguments[0]);
      if (ours != null) {
        return ours;
      }
    }
    return Proxies.forward(beans, method, arguments);
  }

  /** A data source set on the host's jdbc component would otherwise win over the name. */
  private Endpoint joining(String uri, Endpoint endpoint) {
    if (endpoint instanceof JdbcEndpoint jdbc) {
      DataSource ours = named(jdbc.getEndpointBaseUri().replaceFirst("^jdbc:/*", ""));
      if (ours != null) {
        jdbc.setDataSource(ours);
        return new JoiningEndpoint(jdbc);
      }
    }
    return SqlSteps.joining(endpoint);
  }

  private @Nullable DataSource named(String name) {
    return switch (name) {
      case "waybill" -> {
        // A missing URL must fail the start, and not the first job.
        var unused = Node.of(context).ledger();
        yield SqlSteps.source(context, SqlSteps.OnTheLedger.class);
      }
      case "waybill-ledger" -> Node.of(context).ledger().jobDataSource();
      default -> null;
    };
  }
}
