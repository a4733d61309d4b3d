package io.waybill.call;

import io.waybill.ledger.calls.Calls.Allowance;
import java.util.Optional;

/** A model's NAME or a service, with the limits that all workers share for it. */
public interface Callee {
  /** The NAME, or the service's origin. */
  String name();

  /** Such as {@code model default}. */
  String label();

  Allowance allowance();

  /** Whether Waybill may invent a request for it. If not, its probe is a waiting job. */
  boolean takesProbes();

  /** The smallest request to that model and path. */
  Request probe(String model, String path);

  /** What has to be set before this worker can call {@code model}, if anything. */
  Optional<String> missing(String model);

  /** How to give {@code model} the price that a budget needs, if it lacks one. */
  default Optional<String> missingPrice(String model) {
    return Optional.empty();
  }
}
