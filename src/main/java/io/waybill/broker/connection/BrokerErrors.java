package io.waybill.broker.connection;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.AuthenticationFailureException;
import com.rabbitmq.client.ShutdownSignalException;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.Texts;
import java.security.cert.CertificateException;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Turns the client's exceptions into one line, and tells an outage from a refusal. */
public final class BrokerErrors {
  /** The broker's own reason for closing a channel or a connection. */
  record Reply(int code, String text) {}

  private static final Pattern TOO_LARGE =
      Pattern.compile("message size \\d+ is larger than (?:configured )?max size (\\d+)");

  private BrokerErrors() {}

  /** The largest message that the broker takes, if it closed a channel over a larger one. */
  public static Optional<Long> sizeLimit(Throwable failure) {
    return reply(failure)
        .map(reply -> TOO_LARGE.matcher(reply.text()))
        .filter(Matcher::find)
        .map(found -> Long.valueOf(found.group(1)));
  }

  static Optional<Reply> reply(Throwable failure) {
    for (Throwable cause : Texts.causes(failure)) {
      if (cause instanceof ShutdownSignalException signal) {
        if (signal.getReason() instanceof AMQP.Channel.Close close) {
          return Optional.of(new Reply(close.getReplyCode(), close.getReplyText()));
        }
        if (signal.getReason() instanceof AMQP.Connection.Close close) {
          return Optional.of(new Reply(close.getReplyCode(), close.getReplyText()));
        }
      }
    }
    return Optional.empty();
  }

  public static String describe(Throwable failure) {
    return reply(failure)
        .map(reply -> Texts.oneLine(reply.text()))
        .orElseGet(() -> Texts.rootMessage(failure));
  }

  static ServerFailure explain(String server, Throwable failure) {
    for (Throwable cause : Texts.causes(failure)) {
      if (cause instanceof ServerFailure explained) {
        return explained;
      }
      if (cause instanceof AuthenticationFailureException) {
        return ServerFailure.refusal(
            server + " refused the login; check the user and password in WAYBILL_AMQP_URL",
            failure);
      }
      if (cause instanceof CertificateException) {
        return ServerFailure.refusal(
            server
                + " has a certificate that cannot be trusted: "
                + Texts.rootMessage(failure)
                + "; check the host name, or add ?cacertfile=FILE to WAYBILL_AMQP_URL",
            failure);
      }
    }
    int code = reply(failure).map(Reply::code).orElse(0);
    if (code == AMQP.ACCESS_REFUSED || code == AMQP.NOT_ALLOWED) {
      return ServerFailure.refusal(
          server
              + " said: "
              + describe(failure)
              + "; check the virtual host in WAYBILL_AMQP_URL, and the user's permissions on it",
          failure);
    }
    return ServerFailure.outage(
        (code == 0 ? "cannot reach " + server + ": " : server + " said: ") + describe(failure),
        failure);
  }
}
