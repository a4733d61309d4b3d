package io.waybill.table;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;
import java.util.regex.Pattern;
import org.apache.poi.ss.usermodel.BuiltinFormats;
import org.apache.poi.ss.usermodel.DataFormatter;
import org.apache.poi.ss.usermodel.DateUtil;
import org.jspecify.annotations.Nullable;

/**
 * Shows a number as a workbook's format code does, in English. Apache POI does the showing. This
 * class keeps from it what it would show wrongly: a date then is ISO 8601, and a number is plain.
 */
final class CellFormat {
  private static final String GENERAL = "General";
  private static final String ISO_DAY = "yyyy-mm-dd";
  private static final String ISO_TIME = "yyyy-mm-dd hh:mm:ss";

  /** Text, padding, and a colour, condition or locale; but not elapsed time, such as [h]. */
  private static final Pattern LITERAL =
      Pattern.compile("(?i)\"[^\"]*\"|[\\\\_*].|\\[(?![hms]+])[^]]*]");

  /** A locale with more than four digits names a calendar too. */
  private static final Pattern OTHER_CALENDAR =
      Pattern.compile(
          "(?i)\\[\\$-(?:\\p{XDigit}*(?!0[01])\\p{XDigit}{6}|[2-9A-F]\\p{XDigit}{4}|[^],]*,\\w+)]");

  /** Padding, and a locale such as [$-x-sysdate], on which POI trips; then what must stay. */
  private static final Pattern LAYOUT =
      Pattern.compile("[_*].|\\[\\$-[^]]*]|(\"[^\"]*\"|\\\\.|\\[[^]]*])");

  private static final Pattern SPACES = Pattern.compile(" {2,}");
  private static final double LAST_DAY = 2_958_466;
  private static final int MAX_CODE_CHARS = 255;
  private static final MathContext SHOWN_DIGITS = new MathContext(15);

  /** Its place in POI's own table of formats: none. */
  private static final int NO_ID = -1;

  private final String code;
  private final boolean general;

  /** The text around a general number, as in {@code General" kg"}. */
  private final String before;

  private final String after;
  private final boolean time;
  private final boolean date;
  private final String codeForPoi;
  private @Nullable DataFormatter formatter;

  CellFormat(String given) {
    code = given.isEmpty() || given.length() > MAX_CODE_CHARS ? GENERAL : given;
    // Blanks keep the places, so that a semicolon in quotes ends no section.
    String bare = LITERAL.matcher(code).replaceAll(text -> " ".repeat(text.group().length()));
    String symbols = bare.split(";", -1)[0].toLowerCase(Locale.ROOT);
    String first = code.substring(0, Math.min(symbols.length(), code.length()));
    general = symbols.strip().matches("general|@");
    String[] around = first.replaceAll("\\[[^]]*]|[_*].|[\"\\\\]", "").split("(?i)general|@", 2);
    before = around[0].stripLeading();
    after = around[around.length - 1].stripTrailing();
    String letters = symbols.replaceAll("general|am/pm|a/p|e[-+]|[^a-z]", "");
    time = letters.matches(".*[ymdhsgeb].*") && !symbols.matches("[^a-z]*[0#?].*");
    date = time && (letters.matches(".*([ydgeb]|mmm).*") || symbols.strip().matches("m+"));
    boolean showable =
        time
            && letters.matches("[ymdhst]+")
            && !OTHER_CALENDAR.matcher(first).find()
            && DateUtil.isADateFormat(NO_ID, withoutLayout(first));
    String iso = !date ? "[h]:mm:ss" : letters.contains("h") ? ISO_TIME : ISO_DAY;
    codeForPoi = withoutLayout(!time ? code : showable ? first : iso);
  }

  private static String withoutLayout(String code) {
    return LAYOUT.matcher(code).replaceAll("$1");
  }

  /** One that a file need not spell out. Where its form is left to the locale, a date is ISO. */
  static CellFormat builtIn(int id) {
    String code =
        switch (id) {
          case 0 -> GENERAL;
          case 14, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58 -> ISO_DAY;
          case 71, 72, 73, 74, 81 -> ISO_DAY;
          case 22, 77 -> "yyyy-mm-dd hh:mm";
          case 32, 33, 75, 76 -> "h:mm:ss";
          case 5, 6, 41, 42 -> "#,##0";
          case 7, 8, 43, 44 -> "#,##0.00";
          default -> BuiltinFormats.getBuiltinFormat(id);
        };
    return new CellFormat(code == null || code.startsWith("reserved") ? GENERAL : code);
  }

  @Nullable String unlessGeneral() {
    return code.equalsIgnoreCase(GENERAL) ? null : code;
  }

  /** Whether it shows a day, and not only a time or a duration. */
  boolean isDate() {
    return date;
  }

  /** Whether it shows a day, a time or a duration. */
  boolean isTime() {
    return time;
  }

  String show(BigDecimal number) {
    double value = number.doubleValue();
    if (!Double.isFinite(value)) {
      return number.toString();
    } else if (general) {
      // POI would round a long number, such as an id, to six digits.
      return before + plain(number) + after;
    } else if (time && (value < 0 || value >= LAST_DAY)) {
      return plain(number);
    }
    if (formatter == null) {
      formatter = new DataFormatter(Locale.US);
    }
    try {
      String shown = formatter.formatRawCellContents(value, NO_ID, codeForPoi);
      return SPACES.matcher(shown).replaceAll(" ").strip();
    } catch (RuntimeException unknownToPoi) {
      return plain(number);
    }
  }

  /** Every digit of a whole number; a sum such as 0.1 + 0.2 without its binary noise. */
  private static String plain(BigDecimal number) {
    BigDecimal exact = number.stripTrailingZeros();
    BigDecimal shown = exact.scale() > 0 ? exact.round(SHOWN_DIGITS).stripTrailingZeros() : exact;
    return Math.abs(shown.scale()) > 30 ? shown.toString() : shown.toPlainString();
  }
}
