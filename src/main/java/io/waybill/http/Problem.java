package io.waybill.http;

import io.netty.handler.codec.http.HttpResponseStatus;
import io.waybill.job.Conflict;
import io.waybill.job.UnknownGroup;
import io.waybill.job.UnknownJob;
import io.waybill.ops.access.InvalidToken;
import io.waybill.ops.inspect.UnknownStep;
import io.waybill.runtime.Halt;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Replies;
import io.waybill.runtime.text.Texts;
import java.util.concurrent.RejectedExecutionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A refusal, sent as {@code application/problem+json}. */
final class Problem extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(Problem.class);

  private record Details(String type, String title, int status, String detail) {}

  private final int status;
  private final String detail;
  private final String allowed;

  Problem(int status, String detail) {
    this(status, detail, "");
  }

  private Problem(int status, String detail, String allowed) {
    super(detail, null, false, false);
    this.status = status;
    this.detail = detail;
    this.allowed = allowed;
  }

  static Problem clientLeft() {
    return new Problem(408, "the client has left");
  }

  static Problem wrongMethod(String allowed) {
    return new Problem(405, "this path takes only " + allowed, allowed);
  }

  /** The problem that {@code failure} is to a client. */
  static Problem of(Throwable failure) {
    Halt.ifOutOfMemory(failure);
    for (Throwable cause : Texts.causes(failure)) {
      String message = String.valueOf(cause.getMessage());
      if (cause instanceof Problem problem) {
        return problem;
      } else if (cause instanceof OutOfMemoryError) {
        return new Problem(503, "this worker ran out of memory; ask another");
      } else if (cause instanceof InvalidToken) {
        return new Problem(401, message);
      } else if (cause instanceof UnknownJob
          || cause instanceof UnknownGroup
          || cause instanceof UnknownStep) {
        return new Problem(404, message);
      } else if (cause instanceof BadInput) {
        return new Problem(cause instanceof Conflict ? 409 : 400, message);
      } else if (cause instanceof ServerFailure) {
        return new Problem(503, message);
      } else if (cause instanceof RejectedExecutionException) {
        return new Problem(503, "this worker is stopping");
      }
    }
    LOG.error("An HTTP request failed", failure);
    return new Problem(500, "this is a bug in Waybill; the worker's log has the details");
  }

  /** A queue that is unknown to a starting worker may be about to be registered. */
  Problem whileStarting() {
    return status == 404 ? new Problem(503, "this worker is starting") : this;
  }

  HttpReply reply() {
    String title = HttpResponseStatus.valueOf(status).reasonPhrase();
    HttpReply reply =
        HttpReply.of(
            status,
            "application/problem+json",
            Replies.json(new Details("about:blank", title, status, detail)));
    return switch (status) {
      case 401 -> reply.with("WWW-Authenticate", "Bearer realm=\"waybill\"");
      case 405 -> reply.with("Allow", allowed);
      case 503 -> reply.with("Retry-After", "2");
      default -> reply;
    };
  }
}
