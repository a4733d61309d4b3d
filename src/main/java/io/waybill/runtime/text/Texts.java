package io.waybill.runtime.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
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

  /** Whether {@code bytes} are well-formed UTF-8. It makes no copy of them. */
  public static boolean isUtf8(byte[] bytes) {
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer discarded = CharBuffer.allocate(512);
    CoderResult result;
    do {
      result = decoder.decode(in, discarded.clear(), true);
    } while (result.isOverflow());
    return !result.isError();
  }

  /** {@code text} as UTF-8. {@code getBytes} alone would put a question mark for what it cannot. */
  public static byte[] utf8(String text) {
    if (text.codePoints().anyMatch(Texts::isLoneSurrogate)) {
      throw new BadInput("the text holds half of a surrogate pair, which UTF-8 cannot");
    }
    return text.getBytes(UTF_8);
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

  private static boolean isLoneSurrogate(int codePoint) {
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

  /** The choice that {@code word} names, for the option or parameter {@code name}. */
  public static <T> T choice(String name, String word, List<T> choices) {
    return choices.stream()
        .filter(choice -> choice.toString().equalsIgnoreCase(word))
        .findFirst()
        .orElseThrow(() -> new BadInput(name + " is '" + word + "'; choose from " + choices));
  }
}
