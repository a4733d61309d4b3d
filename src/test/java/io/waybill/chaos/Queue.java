package io.waybill.chaos;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;

/** The queues of {@code chaos.camel.yaml}, and then those of {@code special.camel.yaml}. */
enum Queue {
  /** Results take the group commit. */
  PLAIN,
  /** Results take a transaction each, in which {@code onCommit} writes a row. */
  WRITING,
  /** One slot behind a large prefetch buffer. */
  NARROW,
  /** Two attempts of three seconds. */
  TIMED,
  /** Two jobs of a tenant at a time. All children come here. */
  CAPPED,
  /** Each tenant's jobs in order. */
  ORDERED,
  /** The jobs that groups submit at their end. */
  NOTICES,
  /** Direct model calls, inside {@code doTry}. */
  CATCHING,
  /** Batched model calls, under {@code onException}. */
  BATCHED,
  /** A Java function. */
  AGENTS,
  /** A function of the {@link Pythons}. No route names this queue. */
  PYTHON,
  /** Default options, for large payloads. */
  LARGE,
  /** Default options, and the call is made by the model step. */
  MODEL,
  /** Two starts a second. */
  RATED,
  /** Makes no call, so that a flood drains quickly. */
  BULK,
  /** A job each second, from {@code ticks.camel.yaml}. */
  TICKS;

  /** The queues that every worker consumes. */
  static final List<Queue> COMMON =
      List.of(PLAIN, WRITING, NARROW, TIMED, CAPPED, ORDERED, NOTICES, CATCHING, BATCHED, AGENTS);

  /** Those that a special worker adds. */
  static final List<Queue> SPECIAL = List.of(LARGE, MODEL, RATED, BULK);

  private static final Set<String> NAMES =
      Arrays.stream(values()).map(Queue::toString).collect(Collectors.toUnmodifiableSet());

  /** The queues that carry the steady load. */
  static final List<Queue> LOADED = List.of(PLAIN, WRITING);

  /** The queues of the {@link TiedLoad}. */
  static final List<Queue> TIED = List.of(CAPPED, ORDERED, CATCHING, BATCHED, AGENTS, PYTHON);

  /** Those of them that have tenants. */
  static final List<Queue> TENANTED = List.of(CAPPED, ORDERED);

  /** The {@code tenantConcurrency} of {@link #CAPPED}. */
  static final int CAP = 2;

  static boolean isWorkQueue(String name) {
    return NAMES.contains(name);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
