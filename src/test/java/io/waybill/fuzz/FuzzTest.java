package io.waybill.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.runtime.text.Texts;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the targets of {@code bin/fuzz} working, with the same few inputs at every run. */
class FuzzTest {
  private static final int SEEDS = Integer.getInteger("test.seeds", 40);

  static List<Target> targets() {
    return Targets.ALL;
  }

  @AfterAll
  static void stopServers() throws Exception {
    Shared.closeAll();
  }

  @ParameterizedTest
  @MethodSource("targets")
  void seedsAreAcceptedAndTheirEditsAreAcceptedOrClearlyRefused(Target target) throws Exception {
    for (byte[] seed : target.seeds()) {
      target.check().run(new Sample(seed));
    }
    Random random = new Random(1);
    for (int n = 0; n < SEEDS; n++) {
      byte[] seed = target.seeds().get(n % target.seeds().size());
      byte[] input = Edits.apply(Edits.random(seed, random), Target.TYPED);
      try {
        target.run(input);
      } catch (Exception | Error fault) {
        throw new AssertionError(
            target + " fails on:\n" + Texts.error(new String(input, UTF_8)), fault);
      }
    }
  }
}
