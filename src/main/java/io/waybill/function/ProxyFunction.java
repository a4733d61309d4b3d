package io.waybill.function;

import io.waybill.api.Job;
import io.waybill.api.JobFunction;
import org.jspecify.annotations.Nullable;

/** Stands in for a function that runs in another process. */
public interface ProxyFunction extends JobFunction<Object, Object> {
  /** One run, from its input to its result. Both are JSON. */
  byte[] runElsewhere(ProxyJob job, byte[] input) throws Exception;

  @Override
  default Object run(Job job, @Nullable Object input) throws Exception {
    return ((JavaJob) job).asProxy().runWith(this, input);
  }
}
