package io.waybill.call.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.WaybillHeaders;
import java.time.Duration;
import org.apache.camel.Processor;
import org.junit.jupiter.api.Test;

/** A reply that reached the ledger is never bought again. */
class CheckpointIT extends ModelRig {
  private static final String MODEL = "waybill-model:m";

  @Test
  void retryBuysNoneOfItsCallsAgain() {
    use(
        rig.start(
            routes ->
                routes
                    .from(rig.uri("backoff=10ms"))
                    .to(MODEL)
                    .to(MODEL)
                    .to(MODEL)
                    .process(failsAtFirst())));
    submitMany(20);
    awaitDone(20);

    assertThat(server.count()).isEqualTo(60);
    assertThat(rig.job("j7", "attempts || result_text")).isEqualTo("2\"re: re: re: j7\"");
    assertThat(calls("j7", "reuses || ' ' || gave_result"))
        .containsExactly("1 true", "1 true", "1 true");
    assertThat(reports().usage(null, Duration.ofHours(1)).total().saved().cost())
        .isEqualByComparingTo("0.024");
    assertThat(rig.db.number("select count(*) from waybill.checkpoint")).isZero();
  }

  private static Processor failsAtFirst() {
    return exchange -> {
      if (exchange.getMessage().getHeader(WaybillHeaders.ATTEMPT, int.class) == 1) {
        throw new IllegalStateException("not yet");
      }
    };
  }
}
