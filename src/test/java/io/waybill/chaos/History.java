package io.waybill.chaos;

import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * All that was seen of one job from outside.
 *
 * @param writes whether its queue has the {@code onCommit} route
 * @param row what {@code waybill.jobs} says at the end, if anything
 * @param results every result that the view showed for it at some time
 * @param effects the rows that {@code onCommit} left
 * @param calls the numbers of its calls to the counting service
 * @param acks when acks for it passed the proxy
 */
record History(
    String id,
    boolean writes,
    @Nullable Row row,
    Set<String> results,
    List<Effect> effects,
    List<String> calls,
    List<Instant> acks) {

  record Row(
      String state,
      int attempts,
      @Nullable String result,
      @Nullable String error,
      @Nullable Instant finishedAt) {}

  record Effect(String call, Instant committedAt) {}

  boolean is(String state) {
    return row != null && row.state.equals(state);
  }
}
