package io.waybill.ops.access;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What someone may see: some queues, and in them everything or one tenant's part. */
public record Reach(Predicate<String> queues, @Nullable String tenant) {
  public static final Reach ALL = new Reach(any -> true, null);

  public boolean isEveryQueue() {
    return queues.test(Bearer.EVERY_QUEUE);
  }

  /** A null {@code queue} narrows nothing. */
  public Reach only(@Nullable String queue) {
    return queue == null ? this : new Reach(queues.and(queue::equals), tenant);
  }
}
