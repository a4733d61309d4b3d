package io.waybill.ops.inspect;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.waybill.job.payload.JsonCopy;
import io.waybill.ledger.reports.Listings.Result;
import io.waybill.runtime.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Finished jobs as the lines of an OpenAI Batch output file. */
final class BatchOutput {
  private BatchOutput() {}

  static JsonNode line(Result job) {
    ObjectNode line = Json.MAPPER.createObjectNode().put("id", "batch_req_" + job.seq());
    line.put("custom_id", Objects.requireNonNullElse(job.customId(), job.id()));
    if (job.result() == null) {
      line.putNull("response")
          .putObject("error")
          .put("code", "job_" + job.state())
          .put("message", Objects.requireNonNullElse(job.error(), "the job is " + job.state()));
      return line;
    }
    String result = job.result();
    String customId = field(result, "custom_id");
    String response = customId == null ? null : field(result, "response");
    if (customId != null && response != null && field(response, "status_code") != null) {
      line.putRawValue("custom_id", new RawValue(customId));
      line.putRawValue("response", new RawValue(response));
    } else {
      line.putObject("response")
          .put("status_code", 200)
          .put("request_id", "")
          .putRawValue("body", new RawValue(result));
    }
    return line.putNull("error");
  }

  private static @Nullable String field(String json, String name) {
    try {
      return JsonCopy.field(json, name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
