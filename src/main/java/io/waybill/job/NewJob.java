package io.waybill.job;

import java.time.Duration;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A job as it is submitted. One that is past a limit cannot be made.
 *
 * @param headers the sender's headers as a JSON object
 * @param at when it is due; null for now
 * @param ttl how long after that it may still start; null for ever
 */
@SuppressWarnings("ArrayRecordComponent") // Payloads are large, never changed and never compared.
public record NewJob(
    String id,
    byte[] payload,
    byte[] digest,
    @Nullable String headers,
    @Nullable Instant at,
    @Nullable Duration ttl) {

  private static final Instant LATEST = Instant.parse("9999-01-01T00:00:00Z");

  public NewJob {
    Limits.checkId(id);
    Limits.checkSize("payload", payload.length);
    if (at != null && (at.isBefore(Instant.EPOCH) || at.isAfter(LATEST))) {
      throw new BadInput("the due time " + at + " is not between 1970 and 9999");
    }
  }

  public NewJob(
      String id,
      byte[] payload,
      @Nullable String headers,
      @Nullable Instant at,
      @Nullable Duration ttl) {
    this(id, payload, Content.digest(payload), headers, at, ttl);
  }

  /** A job that is due now, with no headers and no expiry. */
  public NewJob(String id, byte[] payload) {
    this(id, payload, null, null, null);
  }
}
