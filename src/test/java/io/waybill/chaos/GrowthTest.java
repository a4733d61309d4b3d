package io.waybill.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GrowthTest {
  @Test
  void steadyLeakOfAnyOneThingIsNotLevel() {
    assertThat(growth(i -> new Footprint(40_000 + 100 * i, 300, 20, 2)).isLevel()).isFalse();
    assertThat(growth(i -> new Footprint(40_000, 300 + i / 2, 20, 2)).isLevel()).isFalse();
    assertThat(growth(i -> new Footprint(40_000, 300, 20 + i / 10, 2)).isLevel()).isFalse();
    assertThat(growth(i -> new Footprint(40_000, 300, 20, 2 + i / 80)).isLevel()).isFalse();
  }

  @Test
  void coldStartAndPeaksAreLevel() {
    var cold = new Footprint(20_000, 50, 3, 2);
    var usual = new Footprint(40_000, 300, 20, 2);
    var peak = new Footprint(90_000, 500, 30, 3);
    Growth growth = growth(i -> i < 5 ? cold : i % 3 == 0 ? peak : usual);
    assertThat(growth).isEqualTo(new Growth(usual, usual));
    assertThat(growth.isLevel()).isTrue();
  }

  private static Growth growth(IntFunction<Footprint> sample) {
    return Growth.of(IntStream.range(0, 100).mapToObj(sample).toList());
  }
}
