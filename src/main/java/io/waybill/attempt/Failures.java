package io.waybill.attempt;

import java.util.Optional;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;

/** Finds whatever Camel would report of an exchange as anything but plain success. */
public final class Failures {
  private Failures() {}

  public static void throwIfAny(Exchange exchange) throws Exception {
    Optional<Exception> failure = of(exchange);
    if (failure.isPresent()) {
      throw failure.get();
    }
  }

  public static Optional<Exception> of(Exchange exchange) {
    if (exchange.getException() != null) {
      return Optional.of(exchange.getException());
    }
    // After handled(true) the body is still the input, which must not pass for a result.
    boolean handled =
        exchange.getExchangeExtension().isErrorHandlerHandledSet()
            && exchange.getExchangeExtension().isErrorHandlerHandled();
    if (!handled && !exchange.isRollbackOnly() && !exchange.isRollbackOnlyLast()) {
      return Optional.empty();
    }
    return Optional.ofNullable(
            exchange.getProperty(ExchangePropertyKey.EXCEPTION_CAUGHT, Exception.class))
        .or(
            () ->
                Optional.of(
                    new IllegalStateException("the route marked its exchange for rollback")));
  }
}
