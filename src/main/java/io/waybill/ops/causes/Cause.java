package io.waybill.ops.causes;

import io.waybill.ops.access.OtherQueues;
import io.waybill.ops.causes.Word.Sort;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the errors of jobs that died in the same way have in common: their step, their kind and some
 * words. Its text alone decides which jobs are its own, so a replay takes just those that were
 * counted.
 */
public record Cause(String step, List<Word> words) {
  private static final int MOST_CHARACTERS = 240;
  private static final int MOST_WORDS = 60;
  private static final String AFTER_STEP = " › ";
  private static final String TRACEBACK = "Traceback (most recent call last):";
  private static final Pattern RAISED = Pattern.compile("(?m)^[A-Za-z_][\\w.]*(:.*)?$");
  private static final Pattern STEP_FAILED = Pattern.compile("^StepFailed: .*?; caused by ");

  /** A function numbers its steps. */
  private static final Pattern NUMBERED =
      Pattern.compile("[A-Za-z]*+\\d[A-Za-z\\d]*+(-[A-Za-z]*+\\d[A-Za-z\\d]*+)*+");

  /** Of one job's own error, with no gaps. A child's error is a cause in the child's queue. */
  public static Cause of(String error, @Nullable String step) {
    String gist = gist(OtherQueues.hide(none -> false, error));
    List<Word> words =
        Word.split(plain(step == null ? gist : STEP_FAILED.matcher(gist).replaceFirst("")));
    String masked = NUMBERED.matcher(plain(Objects.toString(step, ""))).replaceAll("#");
    return new Cause(masked.strip(), words.subList(0, Math.min(words.size(), MOST_WORDS)));
  }

  static Cause parse(String text) {
    String[] parts = text.split(AFTER_STEP, 2);
    return parts.length == 1
        ? new Cause("", Word.split(text))
        : new Cause(parts[0], Word.split(parts[1]));
  }

  /** The start of an error's first line. A Python traceback ends with what was raised. */
  static String gist(String error) {
    String line = error.strip().lines().findFirst().orElse("");
    int traceback = line.indexOf(TRACEBACK);
    if (traceback >= 0) {
      String raised =
          RAISED
              .matcher(error.strip().substring(line.length()))
              .results()
              .map(MatchResult::group)
              .reduce((earlier, later) -> later)
              .orElse(null);
      line = raised == null ? line : line.substring(0, traceback) + raised;
    }
    return line.substring(
        0,
        line.offsetByCodePoints(
            0, Math.min(MOST_CHARACTERS, line.codePointCount(0, line.length()))));
  }

  public String text() {
    return (step.isEmpty() ? "" : step + AFTER_STEP) + Word.join(words);
  }

  /** Only errors that agree in this can have one cause. */
  List<String> stepAndKind() {
    return Stream.concat(
            Stream.of(step),
            words.stream().filter(word -> word.sort() == Sort.KIND).map(Word::text))
        .toList();
  }

  boolean hasGap() {
    return words.stream().anyMatch(word -> word.sort() == Sort.GAP);
  }

  /** For one of the same step and kind. */
  boolean covers(Cause other) {
    int own = 0;
    int gap = -1;
    int afterGap = 0;
    for (int at = 0; at < other.words.size(); ) {
      if (own < words.size() && words.get(own).sort() == Sort.GAP) {
        gap = own++;
        afterGap = at;
      } else if (own < words.size() && words.get(own).isSame(other.words.get(at))) {
        own++;
        at++;
      } else if (gap >= 0) {
        own = gap + 1;
        at = ++afterGap;
      } else {
        return false;
      }
    }
    return words.subList(own, words.size()).stream().allMatch(word -> word.sort() == Sort.GAP);
  }

  /** The longest run of words that both have in the same order, with a gap wherever they differ. */
  Cause sharedWith(Cause other) {
    List<Word> theirs = other.words;
    int[][] best = new int[words.size() + 1][theirs.size() + 1];
    for (int i = words.size() - 1; i >= 0; i--) {
      for (int j = theirs.size() - 1; j >= 0; j--) {
        best[i][j] =
            words.get(i).isSame(theirs.get(j))
                ? weight(words.get(i)) + best[i + 1][j + 1]
                : Math.max(best[i + 1][j], best[i][j + 1]);
      }
    }
    List<Word> shared = new ArrayList<>();
    for (int i = 0, j = 0; i < words.size() || j < theirs.size(); ) {
      Word next;
      if (i < words.size() && j < theirs.size() && words.get(i).isSame(theirs.get(j))) {
        next = words.get(i++);
        j++;
      } else if (j == theirs.size() || (i < words.size() && best[i + 1][j] >= best[i][j + 1])) {
        next = words.get(i++).asGap();
      } else {
        next = theirs.get(j++).asGap();
      }
      if (next.sort() != Sort.GAP
          || shared.isEmpty()
          || shared.get(shared.size() - 1).sort() != Sort.GAP) {
        shared.add(next);
      }
    }
    return new Cause(step, shared);
  }

  /** The kind is always kept. */
  private static int weight(Word word) {
    return switch (word.sort()) {
      case KIND -> 100_000;
      case PLAIN -> 100;
      case SIGN -> 1;
      case GAP -> 0;
    };
  }

  /** Without the signs that have a meaning in a cause's text. */
  private static String plain(String text) {
    return text.replace('*', '#').replace('›', '>');
  }
}
