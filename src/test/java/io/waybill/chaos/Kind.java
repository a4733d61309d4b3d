package io.waybill.chaos;

import java.util.Locale;
import java.util.Map;

/**
 * What a job does. A new kind needs a constant here, a route {@code direct:NAME} in {@code
 * chaos.camel.yaml}, a share in {@link Load}, and a {@link Violation} for each promise of its own.
 */
enum Kind {
  /** Only {@link Step#run}, with which every kind ends. */
  ONE_CALL(Map.of()),
  /** Three model calls in a parallel split, two to a service, and one in a checkpointed route. */
  SEVERAL_CALLS(Map.of("twin", 2, "odd", 1, "looped", 2, "charge", 1));

  /** How many replies the route needs to each of its checkpointed requests. */
  @SuppressWarnings("ImmutableEnumChecker")
  final Map<String, Integer> needs;

  Kind(Map<String, Integer> needs) {
    this.needs = needs;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
