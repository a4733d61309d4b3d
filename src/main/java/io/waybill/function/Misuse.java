package io.waybill.function;

import io.waybill.runtime.text.BadInput;
import java.util.function.Supplier;

/** A function has broken a rule. Its job is dead, and the function is not told. */
final class Misuse extends RuntimeException {
  private static final long serialVersionUID = 1L;

  Misuse(String why) {
    super(why, null, false, false);
  }

  /** Runs a check of a function's argument, and turns its refusal into a misuse. */
  static <T> T ifRefused(Supplier<T> check) {
    try {
      return check.get();
    } catch (BadInput e) {
      throw new Misuse(String.valueOf(e.getMessage()));
    }
  }
}
