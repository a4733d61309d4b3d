package io.waybill.function;

import io.waybill.api.Job;
import io.waybill.api.JobFunction;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.runtime.text.Json;

/** Stands in for a function that runs in another process. */
public interface ProxyFunction extends JobFunction<Value, Object> {
  /** One run, from its input to its result. Both are JSON. */
  byte[] runElsewhere(ProxyJob job, byte[] input) throws Exception;

  @Override
  default Object run(Job job, Value input) throws Exception {
    ProxyJob proxy = ((JavaJob) job).asProxy();
    // Bytes that are no text travel as a string of Base64.
    byte[] json = input.isJson() ? input.bytes() : Json.MAPPER.writeValueAsBytes(input.bytes());
    return proxy.read(runElsewhere(proxy, json));
  }
}
