package io.waybill.fuzz;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** What {@code bin/fuzz} and Jazzer call. */
public final class Fuzz {
  private static final int EDITED_SEEDS = 300;

  private static Target target;

  private Fuzz() {}

  /** Prints the targets' names. Given one and a folder, it writes that one's seeds there. */
  public static void main(String[] arguments) throws IOException {
    if (arguments.length == 0) {
      Targets.ALL.forEach(System.out::println);
      return;
    }
    List<byte[]> seeds = Targets.named(arguments[0]).seeds();
    Random random = new Random();
    for (int n = 0; n < seeds.size() + EDITED_SEEDS; n++) {
      byte[] seed = seeds.get(n % seeds.size());
      Files.write(
          Path.of(arguments[1], "seed-" + n), n < seeds.size() ? seed : Edits.random(seed, random));
    }
  }

  /** The first seed starts whatever the target needs, outside the limit on an input's time. */
  public static void fuzzerInitialize(String[] arguments) throws Exception {
    target = Targets.named(arguments[0]);
    target.run(target.seeds().get(0));
  }

  public static void fuzzerTestOneInput(byte[] fuzzed) throws Exception {
    byte[] input = Edits.apply(fuzzed, target.longest());
    try {
      target.run(input);
    } catch (Exception | Error fault) {
      Path file = Path.of("input-" + Integer.toHexString(Arrays.hashCode(input)));
      System.err.println("== The parser was given " + Files.write(file, input).toAbsolutePath());
      throw fault;
    }
  }
}
