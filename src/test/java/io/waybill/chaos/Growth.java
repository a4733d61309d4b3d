package io.waybill.chaos;

import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** A worker's footprint early and late in a run. Medians, since pools swell with each fault. */
record Growth(Footprint early, Footprint late) {
  /** With fewer, a quarter is too much a matter of the faults that it happened to get. */
  static final int FEWEST_SAMPLES = 40;

  /** What may be gained by chance. */
  private static final Footprint NOISE = new Footprint(4 * 1024, 32, 4, 0);

  /** Compares the first quarter of the samples with the last. */
  static Growth of(List<Footprint> samples) {
    int quarter = (samples.size() + 3) / 4;
    return new Growth(
        median(samples.subList(0, quarter)),
        median(samples.subList(samples.size() - quarter, samples.size())));
  }

  boolean isLevel() {
    return Stream.<ToLongFunction<Footprint>>of(
            Footprint::heapKib,
            Footprint::threads,
            Footprint::databaseConnections,
            Footprint::brokerConnections)
        .allMatch(
            part -> part.applyAsLong(late) - part.applyAsLong(early) <= part.applyAsLong(NOISE));
  }

  private static Footprint median(List<Footprint> samples) {
    return new Footprint(
        median(samples, Footprint::heapKib),
        median(samples, Footprint::threads),
        median(samples, Footprint::databaseConnections),
        median(samples, Footprint::brokerConnections));
  }

  private static long median(List<Footprint> samples, ToLongFunction<Footprint> part) {
    return samples.stream().mapToLong(part).sorted().toArray()[samples.size() / 2];
  }

  @Override
  public String toString() {
    return "from " + early + " to " + late;
  }
}
