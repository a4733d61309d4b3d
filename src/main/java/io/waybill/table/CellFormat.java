package io.waybill.table;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Shows a number as a workbook's format code does, in English. Where the code leaves the form to
 * the reader's locale, a date is ISO 8601. What it cannot show, such as a fraction, is the plain
 * number.
 */
final class CellFormat {
  private static final String GENERAL = "General";
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?i)\"[^\"]*\"|[\\\\_*].|\\[[^]]*]|general|am/pm|a/p|y+|m+|d+|h+|s+|[#0?][#0?,.]*(?:e[+-]0+)?|\\.[#0]+|.");
  private static final LocalDateTime DAY_ZERO = LocalDateTime.of(1899, 12, 30, 0, 0);
  private static final double LAST_DAY = 2_958_466;
  private static final MathContext SHOWN_DIGITS = new MathContext(15);

  private final String code;

  /** For numbers above, below and at zero, as far as the code has them. */
  private final List<List<String>> sections = new ArrayList<>();

  private final Map<String, DecimalFormat> numbers = new HashMap<>();
  private final Map<String, DateTimeFormatter> dates = new HashMap<>();
  private final boolean time;

  CellFormat(String code) {
    this.code = code;
    sections.add(new ArrayList<>());
    for (Matcher token = TOKEN.matcher(code); token.find(); ) {
      if (token.group().equals(";")) {
        sections.add(new ArrayList<>());
      } else {
        sections.get(sections.size() - 1).add(token.group());
      }
    }
    time = has("\\[?[ymdhs]+]?");
  }

  /** The code for a cell, whose {@code id} may be one of those that a file need not spell out. */
  static String code(@Nullable Integer id, @Nullable String code) {
    return switch (id == null ? -1 : id) {
      case 14, 27, 28, 29, 30, 31, 34, 35, 36, 50, 51, 52, 53, 54, 55, 56, 57, 58 -> "yyyy-mm-dd";
      case 22 -> "yyyy-mm-dd hh:mm";
      case 32, 33 -> "h:mm:ss";
      case 47 -> "mm:ss.0";
      case 5, 6, 41, 42 -> code == null ? "#,##0" : code;
      case 7, 8, 43, 44 -> code == null ? "#,##0.00" : code;
      default -> code == null || code.isEmpty() ? GENERAL : code;
    };
  }

  @Nullable String unlessGeneral() {
    return code.equalsIgnoreCase(GENERAL) ? null : code;
  }

  /** Whether it shows a day, and not only a time or a duration. */
  boolean isDate() {
    return time && has("[yd]+|mmm+");
  }

  String show(BigDecimal number) {
    if (unlessGeneral() == null) {
      return plain(number);
    } else if (time) {
      double days = number.doubleValue();
      return days < 0 || days >= LAST_DAY ? plain(number) : showTime(days);
    }
    int section = number.signum() < 0 ? 1 : number.signum() == 0 ? 2 : 0;
    return section < sections.size()
        ? showNumber(sections.get(section), number.abs(), number)
        : (number.signum() < 0 ? "-" : "")
            + showNumber(sections.get(0), number.abs(), number.abs());
  }

  private boolean has(String token) {
    return sections.get(0).stream().anyMatch(each -> each.toLowerCase(Locale.ROOT).matches(token));
  }

  /** Every digit of a whole number; a sum such as 0.1 + 0.2 without its binary noise. */
  private static String plain(BigDecimal number) {
    BigDecimal exact = number.stripTrailingZeros();
    BigDecimal shown = exact.scale() > 0 ? exact.round(SHOWN_DIGITS).stripTrailingZeros() : exact;
    return Math.abs(shown.scale()) > 30 ? shown.toString() : shown.toPlainString();
  }

  private String showNumber(List<String> tokens, BigDecimal size, BigDecimal otherwise) {
    List<String> digits = tokens.stream().filter(CellFormat::isDigits).toList();
    boolean conditional = code.contains("[<") || code.contains("[>") || code.contains("[=");
    boolean mask = digits.size() > 1;
    if (conditional
        || Math.abs(size.scale()) > 30
        || tokens.contains("/")
        || (mask && !String.join("", digits).matches("[0#]+"))) {
      return plain(otherwise);
    }
    BigDecimal value = (tokens.contains("%") ? size.movePointRight(2) : size).round(SHOWN_DIGITS);
    // A mask such as 000-0000 takes its digits from the right.
    String left = mask ? digits(String.join("", digits).replace('#', '0'), value) : "";
    int runs = digits.size();
    StringBuilder shown = new StringBuilder();
    for (int i = tokens.size() - 1; i >= 0; i--) {
      String token = tokens.get(i);
      if (isDigits(token) && mask) {
        runs--;
        int from = runs == 0 ? 0 : left.length() - token.length();
        shown.insert(0, left.substring(from));
        left = left.substring(0, from);
      } else if (isDigits(token)) {
        shown.insert(0, digits(token, value));
      } else {
        shown.insert(
            0, token.equals("@") || token.equalsIgnoreCase(GENERAL) ? plain(size) : literal(token));
      }
    }
    return shown.toString().strip();
  }

  private static boolean isDigits(String token) {
    return "#0?".indexOf(token.charAt(0)) >= 0 || (token.charAt(0) == '.' && token.length() > 1);
  }

  private String digits(String token, BigDecimal value) {
    int end = token.length();
    while (token.charAt(end - 1) == ',') {
      end--;
    }
    // Each comma at the end divides by a thousand.
    BigDecimal scaled = value.movePointLeft(3 * (token.length() - end));
    if (scaled.signum() == 0 && token.indexOf('0') < 0) {
      return "";
    }
    try {
      String shown =
          numbers
              .computeIfAbsent(token.substring(0, end), CellFormat::decimalFormat)
              .format(scaled);
      return token.contains("+") ? shown.replaceFirst("E(?!-)", "E+") : shown;
    } catch (IllegalArgumentException unknownToJava) {
      return plain(value);
    }
  }

  private static DecimalFormat decimalFormat(String digits) {
    DecimalFormat format =
        new DecimalFormat(
            digits.replace('?', '#').replaceFirst("[eE][+-]", "E"),
            DecimalFormatSymbols.getInstance(Locale.ROOT));
    format.setRoundingMode(RoundingMode.HALF_UP);
    return format;
  }

  private String showTime(double days) {
    List<String> tokens = sections.get(0);
    long millis =
        code.contains("s.0") ? Math.round(days * 86_400_000) : Math.round(days * 86_400) * 1000;
    // Spreadsheets count a 29 February 1900.
    LocalDateTime at = DAY_ZERO.plusDays(days < 60 ? 1 : 0).plus(Duration.ofMillis(millis));
    boolean twelveHours =
        tokens.stream()
            .anyMatch(token -> token.equalsIgnoreCase("am/pm") || token.equalsIgnoreCase("a/p"));
    StringBuilder shown = new StringBuilder();
    for (int i = 0; i < tokens.size(); i++) {
      String token = tokens.get(i).toLowerCase(Locale.ROOT);
      shown.append(
          switch (token) {
            case "y", "yy" -> part("yy", at);
            case "yyy", "yyyy" -> part("yyyy", at);
            case "m", "mm" ->
                part(isMinutes(tokens, i) ? token : token.toUpperCase(Locale.ROOT), at);
            case "mmm", "mmmm", "mmmmm" -> part(token.toUpperCase(Locale.ROOT), at);
            case "d", "dd", "s", "ss" -> part(token, at);
            case "ddd", "dddd" -> part(token.replace('d', 'E'), at);
            case "h", "hh" -> part(twelveHours ? token : token.toUpperCase(Locale.ROOT), at);
            case "am/pm" -> part("a", at);
            case "a/p" -> part("a", at).substring(0, 1);
            case ".0", ".00", ".000" -> part(token.replace('0', 'S'), at);
            case "[h]", "[hh]" -> elapsed(token, millis / 3_600_000);
            case "[m]", "[mm]" -> elapsed(token, millis / 60_000);
            case "[s]", "[ss]" -> elapsed(token, millis / 1000);
            default -> literal(tokens.get(i));
          });
    }
    return shown.toString().strip();
  }

  private String part(String pattern, LocalDateTime at) {
    return dates
        .computeIfAbsent(pattern, key -> DateTimeFormatter.ofPattern(key, Locale.ENGLISH))
        .format(at);
  }

  private static String elapsed(String token, long count) {
    return (count < 10 && token.length() > 3 ? "0" : "") + count;
  }

  /** An {@code m} is the month, unless it follows hours or precedes seconds. */
  private static boolean isMinutes(List<String> tokens, int at) {
    return neighbour(tokens, at, -1) == 'h' || neighbour(tokens, at, 1) == 's';
  }

  private static char neighbour(List<String> tokens, int at, int step) {
    for (int i = at + step; i >= 0 && i < tokens.size(); i += step) {
      String token = tokens.get(i);
      char unit =
          Character.toLowerCase(token.charAt(token.startsWith("[") && token.length() > 1 ? 1 : 0));
      if ("ymdhs".indexOf(unit) >= 0) {
        return unit;
      }
    }
    return ' ';
  }

  private static String literal(String token) {
    if (token.length() == 1) {
      return token;
    }
    return switch (token.charAt(0)) {
      case '"' -> token.substring(1, token.length() - 1);
      case '\\' -> token.substring(1);
      case '_', '*' -> "";
      // A currency with its locale, such as [$USD-409]; else a colour.
      case '[' ->
          token.startsWith("[$") ? token.substring(2, token.length() - 1).split("-", -1)[0] : "";
      default -> token;
    };
  }
}
