package io.waybill.ask;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.waybill.job.payload.Content;
import io.waybill.runtime.text.Json;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.UUID;

/** One row's prompt as a job's payload. Rows that give the same text have the same key. */
@SuppressWarnings("ArrayRecordComponent") // Payloads are never changed and never compared.
record RowRequest(UUID key, byte[] payload) {
  static final String FIELD = "prompt";

  /** What a payload has besides its text. */
  static final int WRAPPING_BYTES = of("").payload().length;

  static RowRequest of(String prompt) {
    try {
      byte[] payload = Json.MAPPER.writeValueAsBytes(Map.of(FIELD, prompt));
      ByteBuffer digest = ByteBuffer.wrap(Content.digest(payload));
      return new RowRequest(new UUID(digest.getLong(), digest.getLong()), payload);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
