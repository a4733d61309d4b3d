package io.waybill.call;

import io.waybill.runtime.text.BadInput;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The URI inside a step's own, as it was typed, and the step's option {@code checkpoint}. */
public record WrappedUri(String inner, boolean checkpoint) {
  private static final Pattern OPTION = Pattern.compile("([?&])checkpoint=([^&]*)(&?)");

  public static WrappedUri of(String uri) {
    String inner = uri.replaceFirst("^[\\w-]+:(//)?", "");
    Matcher option = OPTION.matcher(inner);
    if (!option.find()) {
      return new WrappedUri(inner, true);
    } else if (!option.group(2).matches("(?i)true|false")) {
      throw new BadInput("checkpoint is '" + option.group(2) + "'; write true or false");
    }
    boolean checkpoint = Boolean.parseBoolean(option.group(2));
    return new WrappedUri(option.replaceFirst(option.group(3).isEmpty() ? "" : "$1"), checkpoint);
  }
}
