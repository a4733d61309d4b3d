package io.waybill.call;

import io.waybill.attempt.ReplyRoom;
import io.waybill.call.wire.Post;
import io.waybill.call.wire.Reply;
import io.waybill.ledger.calls.Calls.Bill;
import io.waybill.ledger.calls.Calls.Estimate;
import io.waybill.ledger.calls.Calls.Outcome;
import io.waybill.trace.JobSpan;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a step wants sent, and how to read what comes back. */
public interface Request {
  /** Empty for a service, or if the choice is left to the server. */
  String model();

  /** Where a probe for it goes; empty for a service. */
  String path();

  Post post(UUID callId);

  Estimate estimate();

  /** Starts the span of one sending of it, under the attempt's. */
  JobSpan span(JobSpan attempt);

  /** Adds to that span what the reply says of itself. */
  default void describe(JobSpan span, @Nullable Reply reply, Bill bill) {}

  /** Asks {@code room} before it parses anything more of the reply. */
  CallDecision judge(Reply reply, ReplyRoom room) throws Exception;

  Bill bill(Outcome outcome, @Nullable Reply reply);
}
