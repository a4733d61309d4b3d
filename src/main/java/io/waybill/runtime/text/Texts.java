package io.waybill.runtime.text;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;

/** Makes other people's text safe for the ledger, a log or a terminal. */
public final class Texts {
  private static final int MAX_ERROR_CHARS = 4000;
  private static final int MAX_CAUSES = 20;

  private Texts() {}

  /** Replaces NUL and lone surrogates, which PostgreSQL's {@code text} refuses. */
  public static String storable(String text) {
    return replace(text, c -> c == 0 || isLoneSurrogate(c), c -> "\uFFFD");
  }

  /** Spells out line breaks, terminal escapes and direction overrides. */
  public static String oneLine(String text) {
    return replace(
        text,
        c ->
            Character.isISOControl(c)
                || isLoneSurrogate(c)
                || (c >= 0x2028 && c <= 0x202E)
                || (c >= 0x2066 && c <= 0x2069),
        c -> c == '\n' ? "\\n" : String.format("\\u%04x", c));
  }

  /** {@code text} as a job's error: storable, and of bounded length. */
  public static String error(String text) {
    return storable(
        text.length() > MAX_ERROR_CHARS ? text.substring(0, MAX_ERROR_CHARS) + "..." : text);
  }

  /** Such as {@code 1 row} or {@code 2 rows}. */
  public static String count(long count, String noun) {
    return count + " " + noun + (count == 1 ? "" : "s");
  }

  /** The failure and then its causes. Bounded, because causes can form a ring. */
  public static List<Throwable> causes(Throwable failure) {
    List<Throwable> chain = new ArrayList<>();
    for (Throwable t = failure; t != null && chain.size() < MAX_CAUSES; t = t.getCause()) {
      chain.add(t);
    }
    return chain;
  }

  /** The innermost message of a failure, on one line. */
  public static String rootMessage(Throwable failure) {
    String message = failure.getClass().getSimpleName();
    for (Throwable cause : causes(failure)) {
      if (cause.getMessage() != null) {
        message = cause.getMessage();
      }
    }
    return oneLine(error(message).replaceAll("\\s+", " "));
  }

  static boolean isLoneSurrogate(int codePoint) {
    return codePoint >= Character.MIN_SURROGATE && codePoint <= Character.MAX_SURROGATE;
  }

  private static String replace(String text, IntPredicate unsafe, IntFunction<String> standIn) {
    StringBuilder safe = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); ) {
      int c = text.codePointAt(i);
      if (unsafe.test(c)) {
        safe.append(standIn.apply(c));
      } else {
        safe.appendCodePoint(c);
      }
      i += Character.charCount(c);
    }
    return safe.toString();
  }
}
