package io.waybill.ops.inspect;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What the errors of jobs that died in the same way have in common. */
public final class Cause {
  /** How much of an error counts. */
  static final int CHARACTERS = 240;

  /** Only Latin letters: in a script that has no spaces, a whole sentence would be one word. */
  private static final String WORD = "[A-Za-z_\\p{Nd}]++(?:[-./][A-Za-z_\\p{Nd}]++)*+";

  /** Numbers that tell causes apart: an HTTP status, however it is spelled, and others' codes. */
  private static final String CODE =
      "(?i:(?:HTTP(?:/[\\d.]+)?|status|(?:status|response|error|exit)[ _]?code|errno)[\"']? ?[:=]? ?\\d{1,5}"
          + "|(?:code|error|response|got|returned|answered|responded(?: with)?)[\"']?[:=]? ?[45]\\d\\d"
          + "|SQL ?STATE:? \\w{5})(?![\\d.]?\\d|[A-Za-z_])"
          + "|ORA-\\d{5}|[(\\[][45]\\d\\d[)\\]]|[45]\\d\\d(?= [A-Z][A-Za-z])";

  /** What names one person or thing with no digit: an address, a URL's path, a file's path. */
  private static final Pattern NAME =
      Pattern.compile(
          "(?<![\\w.+-])[\\w.+-]++@[\\w-]++(?:\\.[\\w-]++)++"
              + "|(?<=/)(?<=https?://[^\\s/]{1,100}/)[!-~&&[^\"'<>]]*[!-~&&[^\"'<>.,:;)]]"
              + "|(?<![\\w/:.])(?:/[\\w.-]+)+\\.[A-Za-z]\\w{1,4}(?!\\w)");

  private static final Pattern CODE_OR_WORD = Pattern.compile("(" + CODE + ")|" + WORD);

  private Cause() {}

  /** The start of the error's first line, with {@code *} for whatever tells its job from others. */
  public static String of(String id, String error) {
    int end =
        error.offsetByCodePoints(0, Math.min(CHARACTERS, error.codePointCount(0, error.length())));
    String line = error.substring(0, end).strip().lines().findFirst().orElse("");
    // First, or an id inside an address would leave the rest of it.
    line = NAME.matcher(line).replaceAll("*");
    // A short id such as "a" is also a word, or a part of many.
    String named = id.length() > 7 ? line.replace(id, "*") : line.replace("'" + id + "'", "'*'");
    return CODE_OR_WORD
        .matcher(named)
        .replaceAll(
            word ->
                word.group(1) == null && word.group().chars().anyMatch(Character::isDigit)
                    ? "*"
                    : Matcher.quoteReplacement(word.group()));
  }
}
