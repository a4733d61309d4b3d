package io.waybill.ops.causes;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Groups errors by their step and kind, and then by the words that they share. Words become a gap
 * only where they are seen to vary, since two errors that come again and again are likely to be two
 * causes, however alike they are.
 */
public final class SharedWords {
  /**
   * At least {@code errors} different errors that have this share of words in common are one cause.
   */
  private record Likeness(double share, int errors) {}

  /** The strictest first, so that in the later rounds a varying name is already a gap. */
  private static final List<Likeness> ROUNDS =
      List.of(
          new Likeness(0.75, 3), new Likeness(0.6, 3), new Likeness(0.5, 6), new Likeness(0.3, 20));

  /** An error is compared with so many clusters, or ten thousand unlike ones would take minutes. */
  private static final int MOST_OPEN = 100;

  private static final class Cluster {
    final List<Cause> members = new ArrayList<>();

    /** The measure is the first member, or what is shared could shrink step by step to nothing. */
    final int firstWords;

    Cause shared;
    Set<String> vocabulary;

    Cluster(Cause first) {
      List<String> words = counted(first);
      firstWords = words.size();
      shared = first;
      vocabulary = new HashSet<>(words);
      members.add(first);
    }

    void add(Cause member) {
      shared = shared.sharedWith(member);
      vocabulary = new HashSet<>(counted(shared));
      members.add(member);
    }

    /**
     * The part of their words that it shares with {@code other}; 0 if that is less than {@code
     * least}.
     */
    double share(Cause other, List<String> words, double least) {
      double mean = (firstWords + words.size()) / 2.0;
      int atMost = 0;
      for (String word : words) {
        atMost += vocabulary.contains(word) ? 1 : 0;
      }
      double share =
          atMost == 0 || atMost < least * mean
              ? 0
              : counted(shared.sharedWith(other)).size() / mean;
      return share < least ? 0 : share;
    }

    /**
     * How many errors its members count for. One with a gap stands for several. One that was seen
     * only once counts for more, since it is likelier to hold a name that varies.
     */
    double errors(Set<Cause> seenOnce) {
      return members.stream()
          .mapToDouble(each -> each.hasGap() ? 2 : seenOnce.contains(each) ? 1.5 : 1)
          .sum();
    }
  }

  private SharedWords() {}

  /** Each item is under every cause that covers its {@code error}, which is nearly always one. */
  public static <T> Map<Cause, List<T>> group(Collection<T> items, Function<T, Cause> error) {
    Map<Cause, List<T>> groups = new HashMap<>();
    for (List<T> ofOneKind :
        items.stream().collect(Collectors.groupingBy(error.andThen(Cause::stepAndKind))).values()) {
      Map<List<String>, List<T>> same =
          ofOneKind.stream().collect(Collectors.groupingBy(error.andThen(SharedWords::texts)));
      for (Cause cause :
          causes(
              same.values().stream()
                  .collect(Collectors.toMap(all -> error.apply(all.get(0)), List::size)))) {
        groups.put(
            cause,
            cause.hasGap()
                ? ofOneKind.stream().filter(item -> cause.covers(error.apply(item))).toList()
                : Objects.requireNonNull(same.get(texts(cause))));
      }
    }
    return groups;
  }

  private static List<String> texts(Cause cause) {
    return cause.words().stream().map(Word::text).toList();
  }

  private static List<Cause> causes(Map<Cause, Integer> errors) {
    List<Cause> causes = List.copyOf(errors.keySet());
    Set<Cause> seenOnce =
        causes.stream()
            .filter(each -> Objects.equals(errors.get(each), 1))
            .collect(Collectors.toSet());
    for (Likeness likeness : ROUNDS) {
      causes = withoutCovered(merged(causes, seenOnce, likeness));
    }
    return causes;
  }

  private static List<Cause> merged(List<Cause> causes, Set<Cause> seenOnce, Likeness likeness) {
    List<Cluster> all = new ArrayList<>();
    Deque<Cluster> open = new ArrayDeque<>();
    for (Cause cause : shortestFirst(causes)) {
      List<String> words = counted(cause);
      Cluster closest = null;
      double most = 0;
      for (Cluster cluster : open) {
        double share = cluster.share(cause, words, Math.max(most, likeness.share()));
        if (share > most) {
          closest = cluster;
          most = share;
        }
      }
      if (closest == null) {
        closest = new Cluster(cause);
        all.add(closest);
      } else {
        closest.add(cause);
        open.remove(closest);
      }
      open.addFirst(closest);
      if (open.size() > MOST_OPEN) {
        open.removeLast();
      }
    }
    return all.stream()
        .flatMap(
            each ->
                each.errors(seenOnce) >= likeness.errors()
                    ? Stream.of(each.shared)
                    : each.members.stream())
        .toList();
  }

  private static List<Cause> withoutCovered(List<Cause> causes) {
    List<Cause> wide = new ArrayList<>();
    for (Cause cause : causes) {
      if (cause.hasGap() && wide.stream().noneMatch(other -> other.covers(cause))) {
        wide.removeIf(cause::covers);
        wide.add(cause);
      }
    }
    return Stream.concat(
            wide.stream(),
            causes.stream()
                .filter(
                    cause ->
                        !cause.hasGap() && wide.stream().noneMatch(other -> other.covers(cause))))
        .toList();
  }

  /**
   * Fixed words are the largest share of a short error. The order of the deaths must not matter.
   */
  private static List<Cause> shortestFirst(List<Cause> causes) {
    Map<String, Cause> byText = new TreeMap<>();
    causes.forEach(cause -> byText.put(cause.text(), cause));
    return byText.values().stream()
        .sorted(Comparator.comparingInt(cause -> cause.words().size()))
        .toList();
  }

  private static List<String> counted(Cause cause) {
    return cause.words().stream().filter(Word::counts).map(Word::text).toList();
  }
}
