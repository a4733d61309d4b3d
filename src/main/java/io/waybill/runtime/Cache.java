package io.waybill.runtime;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Keeps answers for a while. Each question is asked by one thread at a time, and a failure is not
 * kept.
 */
public final class Cache<Q, A> {
  private static final int TIMES_ITS_COST = 25;
  private static final long LONGEST_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final Function<Q, A> source;
  private final LongUnaryOperator lifeByCostNanos;
  private final Map<Q, Kept> answers = new ConcurrentHashMap<>();

  private Cache(Function<Q, A> source, LongUnaryOperator lifeByCostNanos) {
    this.source = source;
    this.lifeByCostNanos = lifeByCostNanos;
  }

  public static <Q, A> Cache<Q, A> lasting(Duration life, Function<Q, A> source) {
    return new Cache<>(source, cost -> life.toNanos());
  }

  /**
   * Keeps an answer for many times as long as it took to get. However many ask, and however large
   * the ledger, a question then takes a small share of one connection.
   */
  public static <Q, A> Cache<Q, A> ofCostly(Function<Q, A> source) {
    return new Cache<>(source, cost -> Math.min(LONGEST_NANOS, cost * TIMES_ITS_COST));
  }

  public A get(Q question) {
    if (!answers.containsKey(question)) {
      answers.values().removeIf(Kept::isOld);
    }
    Kept kept = answers.computeIfAbsent(question, asked -> new Kept());
    try {
      return kept.get(question);
    } catch (RuntimeException e) {
      // Anyone can send an unknown token, and those must not add up.
      answers.remove(question, kept);
      throw e;
    }
  }

  /** Also an answer that is on its way, which may have been read before a change. */
  public void forget() {
    answers.values().forEach(kept -> kept.forgotten = true);
  }

  private final class Kept {
    volatile boolean forgotten;
    private volatile @Nullable A answer;
    private volatile long untilNanos;

    synchronized A get(Q question) {
      A current = answer;
      if (current == null || forgotten || isOld()) {
        forgotten = false;
        answer = null;
        long start = System.nanoTime();
        current = source.apply(question);
        long end = System.nanoTime();
        untilNanos = end + lifeByCostNanos.applyAsLong(end - start);
        answer = current;
      }
      return current;
    }

    boolean isOld() {
      return answer != null && System.nanoTime() - untilNanos >= 0;
    }
  }
}
