package io.waybill.example;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** One sentence of a text, and its words that carry meaning. */
record Sentence(String text, List<String> words) {
  private static final int LONGEST = 400;
  private static final Pattern END = Pattern.compile("(?<=[.!?])\\s(?=\\P{Ll})|(?<=[。！？])|\\n");
  private static final Pattern WORD =
      Pattern.compile("\\p{IsHan}|[\\p{L}\\p{M}\\p{N}&&\\P{IsHan}]+");
  private static final Pattern ITEM = Pattern.compile("^([-*+>]|\\d{1,3}[.)])\\s+");
  private static final Pattern LINK = Pattern.compile("!?\\[([^\\[\\]]*+)]\\([^()\\s]*+\\)");
  private static final Set<String> COMMON =
      Set.of(
          ("a about after all also an and any are as at be been but by can do does each for from had"
                  + " has have he her his how i if in into is it its may more no not of on one only or"
                  + " other our s she so than that the their them then there these they this to was we"
                  + " were what when which who will with would you your")
              .split(" "));

  /** The sentences of plain text or Markdown. Headings, tables and code count only if alone. */
  static List<Sentence> in(String text) {
    List<Sentence> prose = split(prose(text));
    return prose.isEmpty() ? split(text) : prose;
  }

  /** One paragraph or list item on each line. */
  private static String prose(String text) {
    StringBuilder prose = new StringBuilder();
    boolean inCode = false;
    for (String line : text.lines().map(String::strip).toList()) {
      boolean fence = line.startsWith("```");
      inCode ^= fence;
      if (inCode || fence || line.isEmpty() || line.startsWith("#") || line.startsWith("|")) {
        prose.append('\n');
      } else {
        prose.append(' ').append(ITEM.matcher(line).replaceFirst("\n"));
      }
    }
    return LINK.matcher(prose).replaceAll("$1").replace("**", "");
  }

  private static List<Sentence> split(String text) {
    return END.splitAsStream(text)
        .map(sentence -> of(sentence.strip().replaceAll("\\s+", " ")))
        .filter(sentence -> WORD.matcher(sentence.text()).find())
        .toList();
  }

  private static Sentence of(String whole) {
    String text =
        whole.codePointCount(0, whole.length()) > LONGEST
            ? whole.substring(0, whole.offsetByCodePoints(0, LONGEST)) + "..."
            : whole;
    return new Sentence(
        text,
        WORD.matcher(text.toLowerCase(Locale.ROOT))
            .results()
            .map(MatchResult::group)
            .filter(word -> !COMMON.contains(word))
            .distinct()
            .toList());
  }
}
