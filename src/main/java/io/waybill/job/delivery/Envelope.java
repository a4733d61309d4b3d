package io.waybill.job.delivery;

import io.waybill.job.Limits;
import io.waybill.job.payload.Content;
import org.jspecify.annotations.Nullable;

/**
 * All that Waybill takes from a message. It holds whatever the sender wrote, checked by nobody.
 *
 * @param messageId null if it had none, or an empty one
 * @param dispatch the dispatch number that it carried, or 0
 * @param headers the sender's headers as a JSON object, or null if there were none
 */
@SuppressWarnings("ArrayRecordComponent") // Payloads are large, never changed and never compared.
public record Envelope(
    @Nullable String messageId,
    byte[] body,
    byte[] digest,
    int dispatch,
    @Nullable String headers) {

  public Envelope(@Nullable String messageId, byte[] body, int dispatch, @Nullable String headers) {
    this(messageId, body, Content.digest(body), dispatch, headers);
  }

  /** The message's id, if it has one that can name a job. */
  public @Nullable String usableId() {
    return messageId != null && Limits.idProblem(messageId) == null ? messageId : null;
  }
}
