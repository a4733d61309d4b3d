package io.waybill.function;

import io.waybill.api.Job;
import io.waybill.api.JobFunction;
import io.waybill.runtime.text.Json;
import org.jspecify.annotations.Nullable;

/** Stands in for a function that runs in another process. */
public interface ProxyFunction extends JobFunction<Object, Object> {
  /** One run, from its input to its result. Both are JSON. */
  byte[] runElsewhere(ProxyJob job, byte[] input) throws Exception;

  @Override
  default Object run(Job job, @Nullable Object input) throws Exception {
    ProxyJob proxy = ((JavaJob) job).asProxy();
    return proxy.read(runElsewhere(proxy, Json.MAPPER.writeValueAsBytes(input)));
  }
}
