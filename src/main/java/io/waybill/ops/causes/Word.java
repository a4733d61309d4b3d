package io.waybill.ops.causes;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One word or sign of an error. Two are the same if their {@code text} is. */
public record Word(String text, Sort sort, boolean afterSpace) {
  /** What a word says of an error's cause. */
  public enum Sort {
    /** The kind of error: an exception's class, or an HTTP status that is called one. */
    KIND,
    PLAIN,
    /** Punctuation, or {@code #} for a word with a digit. */
    SIGN,
    /** {@code *}, which stands for any words or none. */
    GAP
  }

  /** In a script that has no spaces, each character is a word. */
  private static final String LETTERS =
      "[\\p{L}\\p{M}\\p{N}_@/\\\\+\\-&&[^\\p{IsHan}\\p{IsHiragana}\\p{IsKatakana}\\p{IsThai}]]++";

  private static final Pattern WORD =
      Pattern.compile(
          "(?<status>(?i:HTTP(?:/[\\d.]+)?|status|(?:status|response|error)[ _]?code)[ :=\"']{1,3}[45]\\d\\d(?!\\w))|"
              + LETTERS
              + "(?:\\."
              + LETTERS
              + ")*+|\\S");

  private static final Pattern EXCEPTION =
      Pattern.compile("(\\w++\\.)*+[A-Z]\\w*(Error|Exception)");

  /** Any other class is known only by standing first, before a colon. */
  private static final Pattern CLASS = Pattern.compile("(\\w++\\.)*+[A-Z][a-z]+[A-Z][A-Za-z]*");

  static List<Word> split(String text) {
    List<Word> words = new ArrayList<>();
    int end = 0;
    for (Matcher found = WORD.matcher(text); found.find(); end = found.end()) {
      String word = found.group();
      boolean afterSpace = found.start() > end;
      if (found.group("status") != null
          || EXCEPTION.matcher(word).matches()
          || (words.isEmpty()
              && text.startsWith(":", found.end())
              && CLASS.matcher(word).matches())) {
        words.add(new Word(word, Sort.KIND, afterSpace));
      } else if (word.codePoints().anyMatch(Character::isDigit)) {
        words.add(new Word("#", Sort.SIGN, afterSpace));
      } else if (word.codePoints().anyMatch(Character::isLetter)) {
        words.add(new Word(word, Sort.PLAIN, afterSpace));
      } else {
        words.add(new Word(word, word.equals("*") ? Sort.GAP : Sort.SIGN, afterSpace));
      }
    }
    return words;
  }

  static String join(List<Word> words) {
    return words.stream()
        .map(word -> (word.afterSpace ? " " : "") + word.text)
        .collect(Collectors.joining())
        .strip();
  }

  /** Whether sharing it makes two errors alike. */
  boolean counts() {
    return sort == Sort.KIND || sort == Sort.PLAIN;
  }

  boolean isSame(Word other) {
    return text.equals(other.text);
  }

  Word asGap() {
    return new Word("*", Sort.GAP, afterSpace);
  }
}
