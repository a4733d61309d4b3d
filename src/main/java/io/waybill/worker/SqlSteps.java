package io.waybill.worker;

import io.waybill.attempt.commit.JoiningEndpoint;
import io.waybill.runtime.Proxies;
import io.waybill.runtime.text.BadInput;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.Component;
import org.apache.camel.DelegateEndpoint;
import org.apache.camel.Endpoint;
import org.apache.camel.spi.PropertyConfigurer;
import org.apache.camel.spi.PropertyConfigurerGetter;
import org.apache.camel.support.DefaultEndpoint;
import org.jspecify.annotations.Nullable;

/**
 * Gives {@code sql:} and {@code sql-stored:} the ledger's database, and makes them join {@code
 * onCommit}. It names no class of camel-sql, which a host may not have.
 */
public final class SqlSteps {
  private static final String OPTION = "dataSource";

  /** Marks the data source that is called {@code waybill}. */
  interface OnTheLedger extends DataSource {}

  /** The same, where no route has asked for it. */
  interface ByDefault extends OnTheLedger {}

  private SqlSteps() {}

  static boolean isSql(String scheme) {
    return scheme.equals("sql") || scheme.equals("sql-stored");
  }

  /** Whether {@code endpoint} is such a step, on the ledger's database. */
  public static boolean isOnTheLedger(Endpoint endpoint) {
    return dataSource(endpoint instanceof DelegateEndpoint outer ? outer.getEndpoint() : endpoint)
        instanceof OnTheLedger;
  }

  /** Looks for the ledger at each use, so it also serves a context that has started again. */
  static <T extends OnTheLedger> T source(CamelContext context, Class<T> kind) {
    Object identity = new Object();
    return Proxies.of(
        kind,
        (proxy, method, arguments) ->
            Proxies.forward(
                method.getDeclaringClass() == Object.class
                    ? identity
                    : Node.of(context).ledger().userDataSource(),
                method,
                arguments));
  }

  /**
   * Only where there is no other, so that a forgotten option never sends rows to the wrong
   * database.
   */
  static void giveDefault(Component component) {
    CamelContext context = component.getCamelContext();
    PropertyConfigurer options = component.getComponentPropertyConfigurer();
    if (option(options, component) == null && !hasOthers(context)) {
      options.configure(context, component, OPTION, source(context, ByDefault.class), false);
    }
  }

  /** Makes a step on the ledger's database join {@code onCommit}, and leaves any other as it is. */
  static Endpoint joining(Endpoint endpoint) {
    Object source = dataSource(endpoint);
    if (source == null) {
      return endpoint;
    }
    CamelContext context = endpoint.getCamelContext();
    if (source instanceof ByDefault && hasOthers(context)) {
      throw new BadInput(
          "an sql: step has several databases to choose from; add dataSource=#waybill or dataSource=#NAME");
    } else if (source instanceof OnTheLedger) {
      return new JoiningEndpoint(endpoint);
    }
    return WaybillComponent.find(context)
            .map(WaybillComponent::getDataSource)
            .filter(source::equals)
            .isPresent()
        ? new JoiningEndpoint(endpoint, source(context, OnTheLedger.class))
        : endpoint;
  }

  private static boolean hasOthers(CamelContext context) {
    return !context.getRegistry().findByType(DataSource.class).isEmpty();
  }

  private static @Nullable Object dataSource(Endpoint endpoint) {
    return endpoint instanceof DefaultEndpoint made
            && made.getComponent() != null
            && made.getClass().getName().startsWith("org.apache.camel.component.sql.")
        ? option(made.getComponent().getEndpointPropertyConfigurer(), endpoint)
        : null;
  }

  private static @Nullable Object option(@Nullable PropertyConfigurer options, Object target) {
    return options instanceof PropertyConfigurerGetter getter
        ? getter.getOptionValue(target, OPTION, false)
        : null;
  }
}
