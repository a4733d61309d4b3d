package io.waybill.job.submit;

import io.waybill.job.Limits;
import io.waybill.job.payload.Content;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * A job as it is submitted. One that is past a limit cannot be made.
 *
 * @param headers the sender's headers as a JSON object
 * @param due null for now
 * @param ttl how long after that it may still start; null for ever
 * @param trace the context of its submit, which is no part of its identity
 */
@SuppressWarnings("ArrayRecordComponent") // Payloads are large, never changed and never compared.
public record NewJob(
    String id,
    byte[] payload,
    byte[] digest,
    @Nullable String headers,
    @Nullable Due due,
    @Nullable Duration ttl,
    Membership membership,
    @Nullable String trace) {

  public NewJob {
    Limits.checkId(id);
    Limits.checkSize("payload", payload.length);
  }

  public NewJob(
      String id,
      byte[] payload,
      @Nullable String headers,
      @Nullable Due due,
      @Nullable Duration ttl) {
    this(id, payload, Content.digest(payload), headers, due, ttl, Membership.NONE, null);
  }

  /** The same job with that membership, and under its group's name if it has one. */
  public NewJob tied(Membership to) {
    return to.equals(Membership.NONE)
        ? this
        : new NewJob(to.id(id), payload, digest, headers, due, ttl, to, trace);
  }

  /** The same job in that trace, if there is one. */
  public NewJob traced(@Nullable String context) {
    return context == null
        ? this
        : new NewJob(id, payload, digest, headers, due, ttl, membership, context);
  }

  /** A job that is due now, with no headers and no expiry. */
  public NewJob(String id, byte[] payload) {
    this(id, payload, null, null, null);
  }
}
