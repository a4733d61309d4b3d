package io.waybill.attempt.commit;

import io.waybill.api.PermanentFailure;
import io.waybill.attempt.Attempt;
import io.waybill.ledger.db.Transaction;
import java.util.concurrent.Callable;
import javax.sql.DataSource;
import org.apache.camel.Consumer;
import org.apache.camel.DelegateEndpoint;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.PollingConsumer;
import org.apache.camel.Processor;
import org.apache.camel.Producer;
import org.apache.camel.support.DefaultEndpoint;
import org.apache.camel.support.DefaultProducer;
import org.apache.camel.support.service.ServiceHelper;
import org.jspecify.annotations.Nullable;

/**
 * {@code jdbc:waybill} or {@code sql:}, made to join its exchange's {@code onCommit} transaction on
 * any thread. A parallel split would otherwise take connections from the pool, and commit by
 * itself.
 */
public final class JoiningEndpoint extends DefaultEndpoint implements DelegateEndpoint {

  private static final String SQL_DATA_SOURCE = "CamelSqlDataSource";

  private final Endpoint jdbc;
  private final @Nullable DataSource inPlaceOfPool;

  public JoiningEndpoint(Endpoint jdbc) {
    this(jdbc, null);
  }

  /**
   * For {@code sql:} on the host's pool, where that is also Waybill's. Only inside {@code onCommit}
   * does it use {@code inPlaceOfPool}, so the host's own transactions still hold elsewhere.
   */
  public JoiningEndpoint(Endpoint jdbc, @Nullable DataSource inPlaceOfPool) {
    super(jdbc.getEndpointUri(), jdbc.getComponent());
    this.jdbc = jdbc;
    this.inPlaceOfPool = inPlaceOfPool;
  }

  /** Puts {@code exchange}, and every copy that is made of it, in {@code transaction}. */
  static void enlist(Exchange exchange, Transaction transaction) {
    exchange.setProperty(Attempt.TRANSACTION, transaction);
  }

  private static boolean isEnlisted(Exchange exchange) {
    return exchange.getProperty(Attempt.TRANSACTION) != null;
  }

  /** Runs {@code work} in the exchange's transaction if it has one. */
  public static <T> T join(Exchange exchange, Callable<T> work) throws Exception {
    return exchange.getProperty(Attempt.TRANSACTION) instanceof Transaction transaction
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
              run(statement, exchange);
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

  private void run(Producer statement, Exchange exchange) throws Exception {
    if (inPlaceOfPool == null
        || !isEnlisted(exchange)
        || exchange.getMessage().getHeader(SQL_DATA_SOURCE) != null) {
      statement.process(exchange);
      return;
    } else if (getEndpointUri().startsWith("sql-stored:")) {
      // It reads no such header.
      throw new PermanentFailure(
          "sql-stored: would commit by itself inside onCommit; add dataSource=#waybill");
    }
    exchange.getMessage().setHeader(SQL_DATA_SOURCE, inPlaceOfPool);
    try {
      statement.process(exchange);
    } finally {
      exchange.getMessage().removeHeader(SQL_DATA_SOURCE);
    }
  }

  @Override
  protected void doInit() {
    ServiceHelper.initService(jdbc);
  }

  @Override
  protected void doStart() {
    ServiceHelper.startService(jdbc);
  }

  @Override
  protected void doStop() {
    ServiceHelper.stopService(jdbc);
  }

  @Override
  public PollingConsumer createPollingConsumer() throws Exception {
    return jdbc.createPollingConsumer();
  }

  @Override
  public Consumer createConsumer(Processor processor) throws Exception {
    return jdbc.createConsumer(processor);
  }
}
