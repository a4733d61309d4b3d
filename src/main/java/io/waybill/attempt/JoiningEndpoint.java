package io.waybill.attempt;

import io.waybill.ledger.db.Transaction;
import java.util.concurrent.Callable;
import org.apache.camel.Consumer;
import org.apache.camel.DelegateEndpoint;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.support.DefaultEndpoint;
import org.apache.camel.support.DefaultProducer;
import org.apache.camel.support.service.ServiceHelper;

/**
 * {@code jdbc:waybill}, made to join its exchange's {@code onCommit} transaction on any thread. A
 * parallel split would otherwise take connections from the pool, and commit by itself.
 */
public final class JoiningEndpoint extends DefaultEndpoint implements DelegateEndpoint {
  private static final String TRANSACTION = "CamelWaybillTransaction";

  private final Endpoint jdbc;

  public JoiningEndpoint(Endpoint jdbc) {
    super(jdbc.getEndpointUri(), jdbc.getComponent());
    this.jdbc = jdbc;
  }

  /** Puts {@code exchange}, and every copy that is made of it, in {@code transaction}. */
  static void enlist(Exchange exchange, Transaction transaction) {
    exchange.setProperty(TRANSACTION, transaction);
  }

  static boolean isEnlisted(Exchange exchange) {
    return exchange.getProperty(TRANSACTION) != null;
  }

  /** Runs {@code work} in the exchange's transaction if it has one. */
  public static <T> T join(Exchange exchange, Callable<T> work) throws Exception {
    return exchange.getProperty(TRANSACTION) instanceof Transaction transaction
        ? transaction.join(work)
        : work.call();
  }

  @Override
  public Endpoint getEndpoint() {
    return jdbc;
  }

  @Override
  public Producer createProducer() throws Exception {
    Producer statement = jdbc.createProducer();
    return new DefaultProducer(this) {
      @Override
      public void process(Exchange exchange) throws Exception {
        join(
            exchange,
            () -> {
              statement.process(exchange);
              return exchange;
            });
      }

      @Override
      protected void doStart() {
        ServiceHelper.startService(statement);
      }

      @Override
      protected void doStop() {
        ServiceHelper.stopService(statement);
      }
    };
  }

  @Override
  public Consumer createConsumer(Processor processor) throws Exception {
    return jdbc.createConsumer(processor);
  }
}
