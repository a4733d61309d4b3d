package io.waybill.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/**
 * A parser, with what must hold for any input to it.
 *
 * @param longest the size to which an input is now and then stretched
 * @param seeds inputs that it accepts
 */
public record Target(String name, int longest, Check check, List<byte[]> seeds) {
  /** For what a person types. */
  public static final int TYPED = 16 * 1024;

  /** For what a program writes. At this size, time that grows with its square is a hang. */
  public static final int WRITTEN = 256 * 1024;

  /**
   * The words of an exception that was caught, and passed off as the user's mistake. As a pattern,
   * Jazzer would learn them and put them in its inputs.
   */
  private static final List<String> ACCIDENTS =
      List.of(
          "Cannot invoke \"",
          "NullPointerException",
          "out of bounds for length",
          "cannot be cast to",
          "does not fit in memory");

  /** May throw {@link BadInput}, and nothing else. */
  public interface Check {
    void run(Sample sample) throws Exception;
  }

  public static Target of(String name, int longest, Check check, String... seeds) {
    return new Target(
        name, longest, check, Stream.of(seeds).map(seed -> seed.getBytes(UTF_8)).toList());
  }

  /** For a part of a check in which a refusal is a fault too. */
  public static <T> T unrefused(Callable<T> part) throws Exception {
    try {
      return part.call();
    } catch (BadInput refusal) {
      throw new AssertionError("refused: " + refusal.getMessage(), refusal);
    }
  }

  static void checkNoAccident(String message) {
    assertThat(isAccident(message)).as("an exception shows in: %s", message).isFalse();
  }

  private static boolean isAccident(String message) {
    return ACCIDENTS.stream().anyMatch(message::contains);
  }

  /** Returns if the input is accepted, or is refused in one line that is fit to show. */
  void run(byte[] input) throws Exception {
    try {
      check.run(new Sample(input));
    } catch (BadInput refusal) {
      String message = refusal.getMessage();
      if (message.isBlank() || !Texts.oneLine(message).equals(message) || isAccident(message)) {
        throw new AssertionError("an unclear refusal: " + Texts.oneLine(message), refusal);
      }
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
