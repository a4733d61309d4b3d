package io.waybill.call.service;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.waybill.attempt.ReplyRoom;
import io.waybill.call.CallDecision;
import io.waybill.call.CallDecision.Fault;
import io.waybill.call.CallDecision.Next;
import io.waybill.call.Request;
import io.waybill.call.wire.HttpUrl;
import io.waybill.call.wire.Post;
import io.waybill.call.wire.Reply;
import io.waybill.job.Claim;
import io.waybill.ledger.calls.Calls.Bill;
import io.waybill.ledger.calls.Calls.Estimate;
import io.waybill.ledger.calls.Calls.Outcome;
import io.waybill.trace.JobSpan;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A job's body on its way to a service, and what each answer means. */
final class ServiceRequest implements Request {
  /** A proxy with nothing behind it hangs up sooner. */
  private static final Duration AT_ONCE = Duration.ofSeconds(2);

  private final Service service;
  private final HttpUrl url;
  private final Claim claim;
  private final byte[] body;

  ServiceRequest(Service service, HttpUrl url, Claim claim, byte[] body) {
    this.service = service;
    this.url = url;
    this.claim = claim;
    this.body = body;
  }

  @Override
  public String model() {
    return "";
  }

  @Override
  public String path() {
    return "";
  }

  @Override
  public Post post(UUID callId) {
    Map<String, String> headers = new LinkedHashMap<>(service.headers());
    headers.put("Idempotency-Key", callId.toString());
    headers.put("Waybill-Queue", claim.queue());
    headers.put("Waybill-Job-Id", URLEncoder.encode(claim.id(), UTF_8).replace("+", "%20"));
    headers.put("Waybill-Attempt", String.valueOf(claim.attempt()));
    return new Post(url, headers, service.secrets(), body);
  }

  @Override
  public Estimate estimate() {
    return new Estimate(0, null);
  }

  /** With the origin alone, since a webhook's path is its secret. */
  @Override
  public JobSpan span(JobSpan attempt) {
    return attempt.call("POST").with("http.request.method", "POST").with("url.full", url.origin());
  }

  @Override
  public CallDecision judge(Reply reply, ReplyRoom room) {
    int status = reply.status();
    if (status / 100 == 2) {
      return success(reply);
    }
    String said = "HTTP " + status + ": " + words(reply);
    if (status == 429 || status == 503) {
      return new CallDecision(
          Outcome.RATE_LIMIT, reply.asksForLongWait() ? Fault.JOB : Fault.RATE, Next.DELAY, said);
    } else if (status == 401 || status == 407) {
      return new CallDecision(Outcome.KEY, Fault.UNCLEAR, Next.FAIL, said);
    } else if (status == 502) {
      // What a proxy says for a service that is down.
      return new CallDecision(Outcome.FAILED, Fault.UNCLEAR, Next.FAIL, said);
    } else if (status / 100 == 3) {
      return new CallDecision(
          Outcome.REJECTED,
          Fault.UNCLEAR,
          Next.FAIL,
          "HTTP " + status + ": a redirect, which is not followed; mend the URL");
    } else if (status == 408 || status == 409 || status >= 500) {
      return new CallDecision(Outcome.FAILED, Fault.THROUGH, Next.FAIL, said);
    }
    return new CallDecision(Outcome.REJECTED, Fault.THROUGH, Next.DIE, said);
  }

  @Override
  public CallDecision lost(String why, Duration waited) {
    return new CallDecision(
        Outcome.UNKNOWN, waited.compareTo(AT_ONCE) < 0 ? Fault.UNCLEAR : Fault.JOB, Next.FAIL, why);
  }

  @Override
  public Bill bill(Outcome outcome, @Nullable Reply reply) {
    return Bill.NONE;
  }

  /** A webhook's plain "ok" has done its work, and must not be sent again for want of JSON. */
  private CallDecision success(Reply reply) {
    String type = reply.header("content-type").orElse("text/plain").toLowerCase(Locale.ROOT);
    if (!reply.json().isMissingNode()) {
      return CallDecision.result(reply.json(), null);
    } else if (reply.text().isBlank()) {
      return CallDecision.result(NullNode.getInstance(), null);
    } else if (type.contains("json")) {
      return CallDecision.unusable(Next.FAIL, "the reply is not JSON: " + words(reply));
    } else if (!type.startsWith("text/") && reply.text().indexOf('\uFFFD') >= 0) {
      return CallDecision.unusable(
          Next.DIE, "the reply is bytes that are no text; use waybill-checkpoint: for this call");
    }
    return CallDecision.result(TextNode.valueOf(reply.text()), null);
  }

  /** An error page often quotes the path, and a webhook's path is its secret. */
  private String words(Reply reply) {
    String words = reply.message();
    for (String part : List.of(url.query(), url.path())) {
      words = part.length() > 1 ? words.replace(part, part.charAt(0) + "***") : words;
    }
    return words;
  }
}
