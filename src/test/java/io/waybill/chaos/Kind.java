package io.waybill.chaos;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a job does. A new kind needs a constant here, its steps in {@code chaos.camel.yaml}, a share
 * in {@link Load} or {@link TiedLoad}, and a {@link Violation} for each promise of its own.
 */
enum Kind {
  /** Only {@link Step#run}, with which every kind ends. */
  ONE_CALL(Map.of()),
  /** Three model calls in a parallel split, two to a service, and one in a checkpointed route. */
  SEVERAL_CALLS(Map.of("twin", 2, "odd", 1, "looped", 2, "charge", 1)),
  /** Waits for a signal that was committed with the job. */
  EARLY_SIGNAL(Map.of()),
  /** Waits for a signal that comes at some time after the submit. */
  LATE_SIGNAL(Map.of()),
  SLEEP(Map.of()),
  /** Maps an empty list. */
  NO_CHILDREN(Map.of()),
  CHILDREN(Map.of()),
  GRANDCHILDREN(Map.of()),
  /** Asks the first provider. From here on, each kind's route or function catches everything. */
  ASK(Map.of("ask", 1)),
  /** Asks the first provider, or else the second. */
  FALL_BACK(Map.of("ask", 1)),
  BATCH_AT_FIRST(Map.of("batched", 1)),
  BATCH_AT_SECOND(Map.of("batched", 1)),
  /**
   * Runs {@link Agent} or its twin in Python, and gets its signal at some time after the submit.
   */
  AGENT(agentsNeeds()),
  /** The same with one batched call, and a signal that was committed with the job. */
  BATCHING_AGENT(agentsNeeds());

  /** How long {@link #SLEEP} sleeps. */
  static final Duration NAP = Duration.ofMillis(300);

  /** How many replies the route needs to each of its checkpointed requests. */
  @SuppressWarnings("ImmutableEnumChecker")
  final Map<String, Integer> needs;

  Kind(Map<String, Integer> needs) {
    this.needs = needs;
  }

  /** Such a kind calls {@link Step#before}, and then parks. */
  boolean waits() {
    return this != ONE_CALL && needs.isEmpty();
  }

  boolean isSignalledEarly() {
    return this == EARLY_SIGNAL || this == BATCHING_AGENT;
  }

  boolean isSignalledLate() {
    return this == LATE_SIGNAL || this == AGENT;
  }

  boolean awaitsSignal() {
    return isSignalledEarly() || isSignalledLate();
  }

  boolean isBatched() {
    return this == BATCH_AT_FIRST || this == BATCH_AT_SECOND || this == BATCHING_AGENT;
  }

  List<Kind> children() {
    return switch (this) {
      case CHILDREN -> List.of(ONE_CALL, ONE_CALL, ONE_CALL);
      case GRANDCHILDREN -> List.of(CHILDREN, NO_CHILDREN);
      default -> List.of();
    };
  }

  /** But for the second plan, whose name is made from the job's signal. */
  private static Map<String, Integer> agentsNeeds() {
    return Stream.of("plan-0", "check-1", "read-1", "write-1", "check-2", "read-2", "write-2")
        .collect(Collectors.toMap(request -> request, request -> 1));
  }

  static Kind of(String name) {
    return valueOf(name.toUpperCase(Locale.ROOT).replace('-', '_'));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
