package io.waybill.chaos;

import java.time.Instant;

/** One call of an attempt, from its arrival at the service until just before its answer. */
record Span(String number, int attempt, Instant from, Instant to) {
  boolean isOpenAt(Instant time) {
    return !from.isAfter(time) && to.isAfter(time);
  }
}
