package io.waybill.call.model;

import java.math.BigDecimal;

/** What a million tokens cost, in the user's own currency. */
record Prices(BigDecimal input, BigDecimal output) {
  BigDecimal cost(long inputTokens, long outputTokens) {
    return input
        .multiply(BigDecimal.valueOf(inputTokens))
        .add(output.multiply(BigDecimal.valueOf(outputTokens)))
        .movePointLeft(6);
  }
}
