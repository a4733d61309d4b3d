package io.waybill.example;

import io.waybill.api.PermanentFailure;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An example step: picks the sentences that best cover a document's most frequent words. It stands
 * where a model call would, and needs no key.
 */
public final class Summariser {
  private static final int SENTENCES = 3;

  /** The job's result: the chosen sentences in their order, and how many the text had. */
  public record Summary(@Nullable String name, String summary, int sentences) {}

  /** Summarises a job of the form {@code {"name", "text"}}. */
  public Summary summarise(@Nullable Object job) {
    // Another attempt would find the same job, so these failures are permanent.
    if (!(job instanceof Map<?, ?> fields) || !(fields.get("text") instanceof String text)) {
      throw new PermanentFailure("the job has no \"text\" to summarise");
    }
    List<Sentence> sentences = Sentence.in(text);
    if (sentences.isEmpty()) {
      throw new PermanentFailure("the text has no words");
    }
    String summary =
        choose(sentences).stream()
            .sorted()
            .map(i -> sentences.get(i).text())
            .collect(Collectors.joining(" "));
    return new Summary(
        fields.get("name") instanceof String name ? name : null, summary, sentences.size());
  }

  private static List<Integer> choose(List<Sentence> sentences) {
    Map<String, Double> weights = new HashMap<>();
    sentences.forEach(
        sentence -> sentence.words().forEach(word -> weights.merge(word, 1.0, Double::sum)));
    // A word that comes once says little about the subject.
    weights.replaceAll((word, count) -> count - 0.9);
    List<Integer> chosen = new ArrayList<>();
    Set<String> said = new HashSet<>();
    while (chosen.size() < SENTENCES) {
      Optional<Integer> best =
          IntStream.range(0, sentences.size())
              .filter(i -> !said.contains(sentences.get(i).text()))
              .boxed()
              .max(Comparator.comparingDouble(i -> score(sentences.get(i), i, weights)));
      if (best.isEmpty()) {
        break;
      }
      Sentence sentence = sentences.get(best.get());
      chosen.add(best.get());
      said.add(sentence.text());
      // What has been said counts for less, so that the next sentence adds something.
      sentence
          .words()
          .forEach(word -> weights.computeIfPresent(word, (same, weight) -> weight / 4));
    }
    return chosen;
  }

  /**
   * Neither a fragment nor a run-on should win by its length, and openings tend to say the most.
   */
  private static double score(Sentence sentence, int position, Map<String, Double> weights) {
    double covered =
        sentence.words().stream().mapToDouble(word -> weights.getOrDefault(word, 0.0)).sum();
    return covered / (8 + sentence.words().size()) * (1 + 1.0 / (1 + position));
  }
}
