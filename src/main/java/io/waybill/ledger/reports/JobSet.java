package io.waybill.ledger.reports;

import io.waybill.ledger.db.Parameters;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Some jobs of one queue, by their numbers. Kept as ranges: one submit's mostly follow on. */
public final class JobSet {
  private final String queue;
  private final long[] firsts;
  private final long[] lasts;

  public JobSet(String queue, LongStream seqs) {
    long[] sorted = seqs.sorted().toArray();
    this.queue = queue;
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

  Parameters parameters() {
    return new Parameters().with("queue", queue).with("firsts", firsts).with("lasts", lasts);
  }
}
