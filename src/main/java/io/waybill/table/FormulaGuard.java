package io.waybill.table;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Puts an apostrophe wherever a spreadsheet could find a formula in a cell of a CSV. Excel splits a
 * CSV at its locale's separator, whichever the file has. It then misses the quotes too, so a new
 * cell may start after any other separator, and after a line break.
 */
final class FormulaGuard {
  private static final String SIGNS = "-+=@－＋＝＠";
  private static final Pattern FORMULA = Pattern.compile("[\\s\\p{Z}\\p{C}]*+[" + SIGNS + "]");

  /** A signed amount, a telephone number or a dash: there is no operator, name or call in it. */
  private static final String AMOUNT = "(?:[-+][\\d.,'%\\h\\p{Sc}]*+(?:[eE][-+]?\\d++)?|-++)";

  private static final Pattern HARMLESS_CELL = Pattern.compile("\\h*+" + AMOUNT);
  private static final Pattern HARMLESS_PART = Pattern.compile(AMOUNT + "(?:[;\\r\\n]|\\z)");

  private final String breaks;

  FormulaGuard(char separator) {
    // Every spreadsheet splits a TSV at its tabs, and so keeps a cell's lines together.
    breaks = separator == '\t' ? ",;" : ",;\t\r\n".replace(String.valueOf(separator), "");
  }

  String inert(String text) {
    StringBuilder safe = new StringBuilder(text.length() + 1);
    if (FORMULA.matcher(text).lookingAt() && !HARMLESS_CELL.matcher(text).matches()) {
      safe.append('\'');
    }
    Matcher harmless = HARMLESS_PART.matcher(text);
    boolean afterBreak = false;
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      if (afterBreak
          && SIGNS.indexOf(next) >= 0
          && !harmless.region(i, text.length()).lookingAt()) {
        safe.append('\'');
      }
      safe.append(next);
      afterBreak = breaks.indexOf(next) >= 0 || (afterBreak && isPassedOver(next));
    }
    return safe.toString();
  }

  private static boolean isPassedOver(char c) {
    return c == '"' || c <= ' ' || Character.isSpaceChar(c) || Character.isIdentifierIgnorable(c);
  }
}
