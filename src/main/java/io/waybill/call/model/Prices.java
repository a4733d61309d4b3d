package io.waybill.call.model;

import java.math.BigDecimal;

/** What a million tokens of one model cost, in the user's own currency. */
record Prices(BigDecimal input, BigDecimal cachedInput, BigDecimal cacheWrite, BigDecimal output) {
  /** The cached and the written tokens are among the input's. */
  BigDecimal cost(long inputTokens, long cached, long written, long outputTokens) {
    return input
        .multiply(BigDecimal.valueOf(Math.max(0, inputTokens - cached - written)))
        .add(cachedInput.multiply(BigDecimal.valueOf(cached)))
        .add(cacheWrite.multiply(BigDecimal.valueOf(written)))
        .add(output.multiply(BigDecimal.valueOf(outputTokens)))
        .movePointLeft(6);
  }
}
