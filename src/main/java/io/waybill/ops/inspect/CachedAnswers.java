package io.waybill.ops.inspect;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** A {@link CachedAnswer} for each of the questions that were asked lately. */
final class CachedAnswers<Q, T> {
  private static final int MOST = 1000;

  private final Function<Q, T> source;
  private final Map<Q, CachedAnswer<T>> answers = new ConcurrentHashMap<>();

  CachedAnswers(Function<Q, T> source) {
    this.source = source;
  }

  T get(Q question) {
    if (answers.size() > MOST) {
      forget();
    }
    return answers
        .computeIfAbsent(question, asked -> new CachedAnswer<>(() -> source.apply(asked)))
        .get();
  }

  void forget() {
    answers.clear();
  }
}
