package io.waybill.runtime.text;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.SerializationFeature;

/** The JSON form of what operations return, the same on every front. */
public final class Replies {
  private static final ObjectWriter WRITER =
      Json.MAPPER.writer().with(SerializationFeature.WRITE_ENUMS_USING_TO_STRING);

  private Replies() {}

  /** {@code reply} on one line of UTF-8. */
  public static byte[] json(Object reply) {
    try {
      return WRITER.writeValueAsBytes(reply);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }
}
