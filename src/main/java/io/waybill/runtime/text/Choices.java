package io.waybill.runtime.text;

import java.util.List;

/** Options whose value is one of a few words. */
public final class Choices {
  private Choices() {}

  /** The choice that {@code word} names, for the option or parameter {@code name}. */
  public static <T> T parse(String name, String word, List<T> choices) {
    return choices.stream()
        .filter(choice -> choice.toString().equalsIgnoreCase(word))
        .findFirst()
        .orElseThrow(() -> new BadInput(name + " is '" + word + "'; choose from " + choices));
  }
}
