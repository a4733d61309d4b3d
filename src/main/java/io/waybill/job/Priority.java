package io.waybill.job;

import io.waybill.runtime.text.BadInput;
import java.util.Arrays;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** High jobs go ahead of normal ones, in at most two turns of three. */
public enum Priority {
  NORMAL,
  HIGH;

  /** Reads the option, parameter or header {@code name}. Null is normal. */
  public static Priority parse(String name, @Nullable String word) {
    return Arrays.stream(values())
        .filter(each -> word == null || each.toString().equalsIgnoreCase(word.strip()))
        .findFirst()
        .orElseThrow(() -> new BadInput(name + " is '" + word + "'; write normal or high"));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
