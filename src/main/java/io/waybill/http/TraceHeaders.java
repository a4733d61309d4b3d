package io.waybill.http;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.waybill.job.submit.NewJob;
import io.waybill.runtime.text.Json;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** W3C trace context: the only part of a request's headers that is stored with its jobs. */
final class TraceHeaders {
  /** Version ff and ids of zeros are invalid, and only a later version may have more fields. */
  private static final Pattern PARENT =
      Pattern.compile(
          "(?!ff|00.{54})[0-9a-f]{2}-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}"
              + "(-[!-~]{0,200})?");

  private static final int LONGEST_STATE = 512;

  private TraceHeaders() {}

  /** As a JSON object. Null if there is none; a malformed one is ignored, as the standard asks. */
  static @Nullable String headers(ApiCall call) {
    List<String> parents = call.headers().getAll("traceparent");
    if (parents.size() != 1 || !PARENT.matcher(parents.get(0)).matches()) {
      return null;
    }
    ObjectNode headers = Json.MAPPER.createObjectNode().put("traceparent", parents.get(0));
    String state = String.join(",", call.headers().getAll("tracestate"));
    if (!state.isEmpty() && state.length() <= LONGEST_STATE) {
      headers.put("tracestate", state);
    }
    return headers.toString();
  }

  static NewJob attach(NewJob job, @Nullable String headers) {
    return new NewJob(
        job.id(),
        job.payload(),
        job.digest(),
        headers,
        job.due(),
        job.ttl(),
        job.membership(),
        job.trace());
  }
}
