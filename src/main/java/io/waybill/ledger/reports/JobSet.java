package io.waybill.ledger.reports;

import io.waybill.ledger.db.Parameters;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Some jobs of one queue, a group's or by their numbers. Those are kept as ranges, since one
 * submit's mostly follow on.
 */
public final class JobSet {
  private final String queue;
  private final long group;
  private final long[] firsts;
  private final long[] lasts;

  public JobSet(String queue, LongStream seqs) {
    this(Scope.of(queue), seqs);
  }

  public JobSet(Scope group) {
    this(group, LongStream.empty());
  }

  private JobSet(Scope scope, LongStream seqs) {
    long[] sorted = seqs.sorted().toArray();
    queue = scope.queue();
    group = scope.group();
    firsts =
        IntStream.range(0, sorted.length)
            .filter(i -> i == 0 || sorted[i] > sorted[i - 1] + 1)
            .mapToLong(i -> sorted[i])
            .toArray();
    lasts =
        IntStream.range(0, sorted.length)
            .filter(i -> i == sorted.length - 1 || sorted[i + 1] > sorted[i] + 1)
            .mapToLong(i -> sorted[i])
            .toArray();
  }

  public String queue() {
    return queue;
  }

  /** The ranges of all the sets, each with the place of its set in the list. */
  static Parameters ranges(List<JobSet> sets) {
    long[] places =
        IntStream.range(0, sets.size())
            .boxed()
            .flatMapToLong(i -> Arrays.stream(sets.get(i).firsts).map(first -> i))
            .toArray();
    return new Parameters()
        .with("firsts", sets.stream().flatMapToLong(set -> Arrays.stream(set.firsts)).toArray())
        .with("lasts", sets.stream().flatMapToLong(set -> Arrays.stream(set.lasts)).toArray())
        .with("sets", places)
        .with(
            "queues",
            Arrays.stream(places).mapToObj(i -> sets.get((int) i).queue).toArray(String[]::new))
        .numbers("groups", sets, set -> set.group);
  }
}
