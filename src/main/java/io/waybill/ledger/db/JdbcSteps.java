package io.waybill.ledger.db;

import io.waybill.runtime.AsyncStep;
import java.util.List;
import java.util.function.Function;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.component.jdbc.JdbcConstants;
import org.apache.camel.spi.Policy;
import org.apache.camel.support.DefaultExchange;
import org.apache.camel.support.service.ServiceHelper;

/** Joins the {@code jdbc} steps of Waybill's routes to the ledger's parameters and rows. */
public final class JdbcSteps {
  public static final String ENDPOINT =
      "jdbc:waybill-ledger?useHeadersAsParameters=true&resetAutoCommit=false";

  /** The {@code setBody} and {@code jdbc} steps inside a {@code policy}, run for many jobs. */
  public interface Statement {
    List<Row> run(Parameters parameters) throws Exception;
  }

  private JdbcSteps() {}

  /** A policy whose steps no exchange runs itself: {@code gather} decides when and for whom. */
  public static Policy policy(Function<Statement, AsyncStep.Start> gather) {
    return new Policy() {
      @Override
      public void beforeWrap(Route route, NamedNode definition) {}

      @Override
      public Processor wrap(Route route, Processor steps) {
        return new AsyncStep(
            gather.apply(parameters -> run(route.getCamelContext(), steps, parameters))) {
          @Override
          protected void doStart() {
            ServiceHelper.startService(steps);
          }

          @Override
          protected void doStop() {
            ServiceHelper.stopService(steps);
          }
        };
      }
    };
  }

  public static void bind(Exchange exchange, Parameters parameters) {
    exchange.getMessage().setHeader(JdbcConstants.JDBC_PARAMETERS, parameters.asMap());
  }

  public static List<Row> rows(Exchange exchange) {
    return Row.all((List<?>) exchange.getMessage().getBody());
  }

  private static List<Row> run(CamelContext context, Processor steps, Parameters parameters)
      throws Exception {
    Exchange exchange = new DefaultExchange(context);
    bind(exchange, parameters);
    steps.process(exchange);
    if (exchange.getException() != null) {
      throw exchange.getException();
    }
    return rows(exchange);
  }
}
