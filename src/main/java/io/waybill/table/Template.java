package io.waybill.table;

import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A prompt that names fields, as {@code {{Review Text}}}. A backslash before the braces keeps them
 * as text.
 */
public final class Template {
  private static final Pattern FIELD = Pattern.compile("\\\\\\{\\{|\\{\\{([^{}\\n]+)}}");

  private final String text;

  private Template(String text) {
    this.text = text;
  }

  public static Template parse(String text) {
    // The same prompt is the same request, whichever editor saved it.
    return new Template(text.replace("\r\n", "\n"));
  }

  /** Each once, in the order of first use. */
  public List<String> fields() {
    return FIELD
        .matcher(text)
        .results()
        .map(match -> match.group(1))
        .filter(Objects::nonNull)
        .map(String::strip)
        .distinct()
        .toList();
  }

  /** One pass over the template, so braces in a value stay as they are. */
  public String render(Function<String, String> valueOfField) {
    return FIELD
        .matcher(text)
        .replaceAll(
            match ->
                match.group(1) == null
                    ? "{{"
                    : Matcher.quoteReplacement(valueOfField.apply(match.group(1).strip())));
  }
}
