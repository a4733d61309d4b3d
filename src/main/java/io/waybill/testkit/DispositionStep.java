package io.waybill.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.job.RetryPolicy;
import io.waybill.job.RetryPolicy.Failure;
import io.waybill.ledger.jobs.Claims;
import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.component.jdbc.JdbcConstants;

/** Answers the worker route's {@code jdbc} steps from memory, one job to a statement. */
final class DispositionStep implements Processor {
  private final Function<String, MemoryLedger> ledgerOfQueue;

  DispositionStep(Function<String, MemoryLedger> ledgerOfQueue) {
    this.ledgerOfQueue = ledgerOfQueue;
  }

  @Override
  public void process(Exchange exchange) throws Exception {
    String sql = exchange.getMessage().getBody(String.class);
    Map<?, ?> columns = exchange.getMessage().getHeader(JdbcConstants.JDBC_PARAMETERS, Map.class);
    MemoryLedger ledger = ledgerOfQueue.apply(column(columns, "queues", String[].class)[0]);
    String id = column(columns, "ids", String[].class)[0];
    if (sql.equals(statement("done"))) {
      ledger.done(id, column(columns, "results", byte[][].class)[0]);
    } else if (sql.equals(statement("fail"))) {
      ledger.fail(
          id,
          new Failure(
              RetryPolicy.Outcome.valueOf(
                  column(columns, "outcomes", String[].class)[0].toUpperCase(Locale.ROOT)),
              Duration.ofMillis(column(columns, "delays", long[].class)[0]),
              column(columns, "errors", String[].class)[0]));
    } else {
      throw new IllegalStateException("a route test cannot run " + sql);
    }
    exchange.getMessage().setBody(List.of(Map.of("n", 1)));
  }

  private static <T> T column(Map<?, ?> columns, String name, Class<T> type) {
    return type.cast(Objects.requireNonNull(columns.get(name), name));
  }

  private static String statement(String name) throws IOException {
    try (InputStream file = Claims.class.getResourceAsStream(name + ".sql")) {
      return new String(Objects.requireNonNull(file).readAllBytes(), UTF_8);
    }
  }
}
