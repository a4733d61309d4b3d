package io.waybill.ops;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.waybill.job.Json;
import io.waybill.ledger.FinishedJobs;
import io.waybill.ledger.FinishedJobs.Finished;
import io.waybill.ledger.Listings.Page;
import java.util.Objects;
import java.util.function.Consumer;

/** Finished jobs as the lines of an OpenAI Batch output file. */
final class BatchOutput {
  private BatchOutput() {}

  /** Returns how many jobs were left out because they were pruned. */
  static long write(FinishedJobs jobs, String queue, Consumer<JsonNode> out) {
    long pruned = 0;
    for (Long next = 0L; next != null; ) {
      Page<Finished> page = jobs.page(queue, next);
      for (Finished job : page.items()) {
        if (job.pruned()) {
          pruned++;
        } else {
          out.accept(line(job));
        }
      }
      next = page.next();
    }
    return pruned;
  }

  private static JsonNode line(Finished job) {
    ObjectNode line = Json.MAPPER.createObjectNode().put("id", "batch_req_" + job.seq());
    line.put("custom_id", Objects.requireNonNullElse(job.customId(), job.id()));
    if (job.result() == null) {
      line.putNull("response")
          .putObject("error")
          .put("code", "job_" + job.state())
          .put("message", Objects.requireNonNullElse(job.error(), "the job is " + job.state()));
      return line;
    }
    JsonNode result = parse(job.result());
    if (result.has("custom_id") && result.path("response").has("status_code")) {
      line.set("custom_id", result.get("custom_id"));
      line.set("response", result.get("response"));
    } else {
      line.putObject("response").put("status_code", 200).put("request_id", "").set("body", result);
    }
    return line.putNull("error");
  }

  private static JsonNode parse(String result) {
    try {
      return Json.MAPPER.readTree(result);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }
}
