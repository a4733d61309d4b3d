package io.waybill.api;

import org.jspecify.annotations.Nullable;

/**
 * A route's work, written with no Camel types. A route calls it with {@code waybill-step:NAME}. In
 * Karaf it is an OSGi service with the property {@value #NAME}; elsewhere, a bean called NAME.
 */
@FunctionalInterface
public interface Step {
  /** The service property that names a step. */
  String NAME = "waybill.step";

  /**
   * One attempt at a job.
   *
   * @param queue the job's queue
   * @param id the job's id, which is the same in every attempt
   * @param attempt the number of this attempt, from 1
   * @param body the route's body: at first the payload, by default its JSON as a Map or a List
   */
  record Job(String queue, String id, int attempt, @Nullable Object body) {}

  /**
   * Does the work, on many threads at once, and returns the route's next body. Whatever it throws
   * is retried, except a {@link PermanentFailure}.
   */
  @Nullable Object run(Job job) throws Exception;
}
