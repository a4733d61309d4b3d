package io.waybill.ops.access;

import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.util.Arrays;
import java.util.Locale;

/** What a token may do in its queues. No right includes another. */
public enum Right {
  SUBMIT,
  READ,
  /** Replay, cancel, pause and resume. */
  OPERATE,
  SIGNAL;

  public static Right of(String word) {
    return Arrays.stream(values())
        .filter(right -> right.toString().equalsIgnoreCase(word.strip()))
        .findFirst()
        .orElseThrow(
            () ->
                new BadInput(
                    "'"
                        + Texts.oneLine(word)
                        + "' is no right; choose from submit, read, operate and signal"));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
