package io.waybill.ledger.db;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.apache.camel.AsyncCallback;
import org.apache.camel.AsyncProcessor;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.NamedNode;
import org.apache.camel.Processor;
import org.apache.camel.Route;
import org.apache.camel.component.jdbc.JdbcConstants;
import org.apache.camel.spi.Policy;
import org.apache.camel.support.AsyncProcessorSupport;
import org.apache.camel.support.DefaultExchange;
import org.apache.camel.support.service.ServiceHelper;

/** Joins Camel's callbacks to futures, which complete once whatever is thrown. */
public final class JdbcSteps {
  /** The {@code setBody} and {@code jdbc} steps inside a {@code policy}, run for many jobs. */
  public interface Statement {
    List<Row> run(Parameters parameters) throws Exception;
  }

  /** What an exchange does when it reaches a step. */
  public interface Async {
    CompletableFuture<?> start(Exchange exchange);
  }

  private JdbcSteps() {}

  /** A step that holds no thread while it waits. */
  public static AsyncProcessor async(Async step) {
    return new AsyncStep(step, List.of());
  }

  /** A policy whose steps no exchange runs itself: {@code gather} decides when and for whom. */
  public static Policy policy(Function<Statement, Async> gather) {
    return new Policy() {
      @Override
      public void beforeWrap(Route route, NamedNode definition) {}

      @Override
      public Processor wrap(Route route, Processor steps) {
        return new AsyncStep(
            gather.apply(parameters -> run(route.getCamelContext(), steps, parameters)),
            List.of(steps));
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

  private static final class AsyncStep extends AsyncProcessorSupport {
    private final Async step;
    private final List<Processor> wrapped;

    AsyncStep(Async step, List<Processor> wrapped) {
      this.step = step;
      this.wrapped = wrapped;
    }

    @Override
    public boolean process(Exchange exchange, AsyncCallback callback) {
      CompletableFuture<?> finished;
      try {
        finished = step.start(exchange);
      } catch (RuntimeException | Error e) {
        finished = CompletableFuture.failedFuture(e);
      }
      var unused =
          finished.whenComplete(
              (result, failure) -> {
                if (failure != null) {
                  exchange.setException(
                      failure instanceof CompletionException ? failure.getCause() : failure);
                }
                callback.done(false);
              });
      return false;
    }

    @Override
    protected void doStart() {
      ServiceHelper.startService(wrapped);
    }

    @Override
    protected void doStop() {
      ServiceHelper.stopService(wrapped);
    }
  }
}
