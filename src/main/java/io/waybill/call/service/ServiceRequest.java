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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A job's body on its way to a service, and what each answer means. */
final class ServiceRequest implements Request {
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
    return new Estimate(0, null, "");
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
    if (status == 400 || status == 413 || status == 422) {
      return new CallDecision(Outcome.REJECTED, Fault.THROUGH, Next.DIE, said);
    } else if (status / 100 != 3) {
      return CallDecision.failed(status, said);
    }
    String redirect = "HTTP " + status + ": a redirect to " + address(reply);
    // Any other redirect is what a server says once it has done the work.
    return status == 301 || status == 307 || status == 308
        ? CallDecision.failed(status, redirect + ", which is not followed; mend the URL")
        : CallDecision.unusable(
            Next.DIE, redirect + ", which is not followed; the service may have done the work");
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

  /** Without its user and its query, which may hold a signature. */
  private String address(Reply reply) {
    return reply
        .header("location")
        .map(
            to ->
                hidePath(
                    reply.quote(to.replaceFirst("(?s)[?#].*", "").replaceFirst("//[^/]*@", "//"))))
        .orElse("no address");
  }

  private String words(Reply reply) {
    return hidePath(reply.message());
  }

  /** An error page often quotes the path, and a webhook's path is its secret. */
  private String hidePath(String words) {
    for (String part : List.of(url.query(), url.path())) {
      words = part.length() > 1 ? words.replace(part, part.charAt(0) + "***") : words;
    }
    return words;
  }
}
