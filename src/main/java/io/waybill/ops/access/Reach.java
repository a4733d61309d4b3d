package io.waybill.ops.access;

import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What someone may see: some queues, and in them everything or one tenant's part. */
public record Reach(Predicate<String> queues, @Nullable String tenant, Predicate<Right> rights) {
  public static final Reach ALL = new Reach(any -> true, null, any -> true);

  public boolean isEveryQueue() {
    return queues.test(Bearer.EVERY_QUEUE);
  }

  /** What a wait is about is for those who may answer it. */
  public boolean seesAbout() {
    return rights.test(Right.SIGNAL);
  }

  /** The requests and outputs of steps can hold prompts and secrets. */
  public boolean seesSteps() {
    return tenant == null && rights.test(Right.OPERATE);
  }

  /** A null {@code queue} narrows nothing. */
  public Reach only(@Nullable String queue) {
    return queue == null ? this : new Reach(queues.and(queue::equals), tenant, rights);
  }

  /** Narrows it to one tenant. The reach of a tenant's token stays as it is. */
  public Reach ofTenant(String name) {
    return tenant == null ? new Reach(queues, name, rights) : this;
  }
}
