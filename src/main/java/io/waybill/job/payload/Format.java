package io.waybill.job.payload;

import java.util.Locale;

/** How a queue's payloads reach its route. */
public enum Format {
  JSON,
  TEXT,
  BYTES;

  /** The format that the ledger calls {@code word}. */
  public static Format of(String word) {
    return valueOf(word.toUpperCase(Locale.ROOT));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
