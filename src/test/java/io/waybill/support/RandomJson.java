package io.waybill.support;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** JSON text in many spellings, all of which {@code jsonb} can hold. */
public final class RandomJson {
  /** U+FF5E sorts after the emoji in UTF-16, and before it in UTF-8. */
  private static final List<String> CHARACTERS =
      List.of(
          "a", "B", " ", "é", "日", "～", "😀", "\\n", "\\\"", "\\\\", "\\u00fc", "\\ud83d\\ude80");

  private static final List<String> SCALARS =
      List.of(
          "true",
          "false",
          "null",
          "0",
          "-0.0",
          "0e5",
          "1200",
          "1.50",
          "-1e400",
          "0.00120",
          "12E-3",
          "123456789012345678901234567890");

  private RandomJson() {}

  public static String value(Random random, int depth) {
    return switch (random.nextInt(depth == 0 ? 3 : 7)) {
      case 0 -> SCALARS.get(random.nextInt(SCALARS.size()));
      case 1 -> random.nextInt() + "." + random.nextInt(1000) + "e" + random.nextInt(-20, 20);
      case 2 -> text(random, random.nextInt(10) == 0 ? 300 : 4);
      case 3, 4 ->
          Stream.generate(() -> value(random, depth - 1))
              .limit(random.nextInt(5))
              .collect(joining(" ,", "[", "]"));
      default ->
          Stream.generate(() -> text(random, 3))
              .limit(random.nextInt(6))
              .distinct()
              .map(key -> key + ":\t" + value(random, depth - 1))
              .collect(joining(",", "{", "}"));
    };
  }

  private static String text(Random random, int longest) {
    return Stream.generate(() -> CHARACTERS.get(random.nextInt(CHARACTERS.size())))
        .limit(random.nextInt(longest))
        .collect(joining("", "\"", "\""));
  }
}
