package io.waybill.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/**
 * Turns the fuzzer's bytes into an input. Most changes of single bytes only break the syntax, so
 * the bytes may end with a mark and a list of edits to whole words and lines. The fuzzer changes
 * that list as it does the text.
 */
final class Edits {
  private static final String MARK = "\u00fe\u00fe";
  private static final int EDIT_BYTES = 4;
  private static final int MOST_EDITS = 16;

  /**
   * One input in so many is stretched. The fuzzer cannot steer that, or it would do little else.
   */
  private static final int STRETCH_EVERY = 256;

  private static final Pattern WORD =
      Pattern.compile("(?s)\"(?:[^\"\\\\\\n]|\\\\.)*+\"|[\\w.+-]++|.");

  private static final List<String> AWKWARD =
      List.of(
          """
          0 1 -1 2 0.5 -0.0 60 256 16385 65536 2147483647 2147483648 -2147483649 9223372036854775807
          9223372036854775808 1e400 -1e400 1e-400 1e999999999 1e-999999999 1000e2147483647
          1e99999999999 NaN null true false {} [] [null] [[]] {"":{}} "" "a" "0" "1e9" "\\u0000"
          "\\ud800" "\\n" "#" "%s" "$1" "{{a}}" "99999d" " ' \\ % %00 %ff & = ? @ : ; , / * $ # - .
          [ ] { } ( ) < > &#0; &#10; &lt; _xD800_ _x0000_ İ ß ٣ 😀"""
              .split("\\s"));

  private Edits() {}

  /** The fuzzer's form of {@code seed} with a few random edits. */
  static byte[] random(byte[] seed, Random random) {
    byte[] edits = new byte[EDIT_BYTES * random.nextInt(1, 4)];
    random.nextBytes(edits);
    return bytes(chars(seed) + MARK + chars(edits));
  }

  static byte[] apply(byte[] fuzzed, int longest) {
    String all = chars(fuzzed);
    int mark = all.indexOf(MARK);
    String text = mark < 0 ? all : all.substring(0, mark);
    ByteBuffer edits = ByteBuffer.wrap(bytes(mark < 0 ? "" : all.substring(mark + MARK.length())));
    for (int n = 0; n < MOST_EDITS && edits.remaining() >= EDIT_BYTES && !text.isEmpty(); n++) {
      // Each edit can double the text.
      if (text.length() <= longest) {
        text = edit(text, edits.get() & 0xff, edits.getChar(), edits.get() & 0xff);
      }
    }
    Random random = new Random(all.hashCode());
    boolean stretched = !text.isEmpty() && random.nextInt(STRETCH_EVERY - 1) == 0;
    return bytes(stretched ? stretch(text, random, longest) : text);
  }

  private static String edit(String text, int kind, int place, int other) {
    boolean ofLines = kind % 10 >= 8;
    List<String> parts = new ArrayList<>(ofLines ? List.of(text.split("(?<=\n)")) : words(text));
    int at = place % parts.size();
    if (kind % 10 < 4) {
      // A value, since an edit of the punctuation around it would be refused at once.
      while (at < parts.size() - 1 && parts.get(at).matches("\\W")) {
        at++;
      }
    }
    String awkward = chars(AWKWARD.get(other % AWKWARD.size()).getBytes(UTF_8));
    String another = parts.get((at + other) % parts.size());
    switch (kind % 10) {
      case 0, 1, 2 -> parts.set(at, awkward);
      case 3 -> parts.set(at, alike(parts, at, other));
      case 4 -> parts.add(at, awkward);
      case 5 -> parts.add(at, Character.toString(other));
      case 6, 8 -> parts.add(at, another);
      default -> parts.remove(at);
    }
    return String.join("", parts);
  }

  /** Another text for a text, and another word for a word. So a key or a name comes to repeat. */
  private static String alike(List<String> words, int at, int choice) {
    boolean quoted = words.get(at).startsWith("\"");
    List<String> alike =
        words.stream()
            .filter(word -> quoted ? word.startsWith("\"") : !word.matches("\".*|\\W"))
            .toList();
    return alike.isEmpty() ? words.get(at) : alike.get(choice % alike.size());
  }

  /** Repeats a few characters, words or lines, which finds deep recursion and slow scans. */
  private static String stretch(String text, Random random, int longest) {
    List<String> parts =
        switch (random.nextInt(4)) {
          case 0 -> List.of(text.split("(?<=\n)"));
          case 1 -> List.of(text.split(""));
          default -> words(text);
        };
    int from = random.nextInt(parts.size());
    int to = Math.min(from + random.nextInt(1, 6), parts.size());
    String piece = String.join("", parts.subList(from, to));
    int size = random.nextBoolean() ? longest : random.nextInt(longest / 16);
    return String.join("", parts.subList(0, to))
        + piece.repeat(size / piece.length())
        + String.join("", parts.subList(to, parts.size()));
  }

  private static List<String> words(String text) {
    return WORD.matcher(text).results().map(MatchResult::group).toList();
  }

  private static String chars(byte[] bytes) {
    return new String(bytes, ISO_8859_1);
  }

  private static byte[] bytes(String chars) {
    return chars.getBytes(ISO_8859_1);
  }
}
