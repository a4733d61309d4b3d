package io.waybill.camel;

import io.waybill.api.AskAgain;
import io.waybill.api.PermanentFailure;
import io.waybill.api.RetryLater;
import io.waybill.job.retry.Refused;
import io.waybill.runtime.Proxies;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.regex.Pattern;
import org.apache.camel.Endpoint;
import org.apache.camel.spi.CamelLogger;
import org.apache.camel.support.DefaultExchange;
import org.apache.camel.support.MessageHelper;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;

/**
 * Stands between an error handler and its log. The handler itself, with its redeliveries and its
 * {@code onException}, stays as its owner made it.
 */
final class FailureLog implements InvocationHandler {
  /** The first row of a job's message history. A logger is not shown the exchange itself. */
  private static final String OF_A_JOB = " from[waybill:";

  /**
   * Each ends an attempt on purpose, and Waybill logs that. Camel's wrappers may quote the body.
   */
  private static final List<Class<? extends Exception>> INTENDED =
      List.of(
          PermanentFailure.class,
          AskAgain.class,
          Refused.class,
          BadInput.class,
          CancellationException.class);

  /** A webhook's path is its secret, and Camel masks only the parameters that it knows by name. */
  private static final Pattern URL =
      Pattern.compile(
          "(waybill-(?:http|checkpoint):/*https?:/*)(?:[^/\\s]*@)?([^/?\\s\\]]*)[^\\s\\]]*");

  private final Logger log;

  private FailureLog(Logger log) {
    this.log = log;
  }

  static void check(Endpoint ofAJob) {
    if (!MessageHelper.dumpMessageHistoryStacktrace(
            DefaultExchange.newFromEndpoint(ofAJob), null, false)
        .contains(OF_A_JOB)) {
      throw new HookFailed(ofAJob.getCamelContext(), "keep a job's data out of Camel's log");
    }
  }

  static void filter(CamelLogger logger) {
    Logger log = logger.getLog();
    if (!Proxies.isHandledBy(log, FailureLog.class)) {
      logger.setLog(Proxies.of(Logger.class, new FailureLog(log)));
    }
  }

  @Override
  public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments)
      throws Throwable {
    // The message comes first, or after a marker.
    for (int i = 0; arguments != null && i < arguments.length; i++) {
      if (arguments[i] instanceof String message) {
        if (arguments[arguments.length - 1] instanceof Throwable thrown
            && isIntended(message, thrown)) {
          return null;
        }
        arguments[i] = URL.matcher(message).replaceAll("$1$2");
      }
    }
    return Proxies.forward(log, method, arguments);
  }

  private static boolean isIntended(String message, Throwable thrown) {
    boolean ofAJob = message.contains(OF_A_JOB);
    return Texts.causes(thrown).stream()
        .anyMatch(
            cause ->
                cause instanceof RetryLater
                    || (ofAJob && INTENDED.stream().anyMatch(type -> type.isInstance(cause))));
  }
}
