package io.waybill.job;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteConstraints;

/** The parsers and generators under {@link Json}, apart from its mapper, which is slow to load. */
public final class JsonTokens {
  public static final JsonFactory FACTORY =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limits.MAX_JSON_DEPTH)
                  .maxNumberLength(Limits.MAX_NUMBER_DIGITS)
                  .maxStringLength(Limits.MAX_BYTES)
                  .build())
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(Limits.MAX_JSON_DEPTH).build())
          // Otherwise one of the two values would be dropped without a word.
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .build();

  private JsonTokens() {}
}
