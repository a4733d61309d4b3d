package io.waybill.job.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.JobState;
import io.waybill.job.delivery.DeliveryTable.Action;
import io.waybill.job.delivery.DeliveryTable.Known;
import io.waybill.job.delivery.LetterTable.Effect;
import io.waybill.job.delivery.LetterTable.Match;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DecisionTablesTest {
  @ParameterizedTest
  @CsvSource({
    // state, same content, due, expired, action
    "DONE,      false, true,  false, SET_ASIDE",
    "QUEUED,    false, true,  true,  SET_ASIDE",
    "DONE,      true,  true,  true,  ACK",
    "RUNNING,   true,  true,  true,  NACK",
    "DEAD,      true,  true,  false, NACK",
    "CANCELLED, true,  true,  false, NACK",
    "PENDING,   true,  false, true,  NACK",
    "PENDING,   true,  true,  true,  EXPIRE",
    "QUEUED,    true,  true,  true,  EXPIRE",
    "PENDING,   true,  true,  false, CLAIM",
    "QUEUED,    true,  true,  false, CLAIM"
  })
  void deliveryOfAKnownJob(
      JobState state, boolean same, boolean due, boolean expired, Action action) {
    for (Accept accept : Accept.values()) {
      assertThat(DeliveryTable.decide(new Known(state, same, due, expired), accept))
          .isEqualTo(action);
    }
  }

  @Test
  void unknownIdIsAdoptedUnlessTheQueueAcceptsOnlyTheLedger() {
    assertThat(DeliveryTable.decide(null, Accept.ANY)).isEqualTo(Action.ADOPT);
    assertThat(DeliveryTable.decide(null, Accept.LEDGER)).isEqualTo(Action.SET_ASIDE);
  }

  @ParameterizedTest
  @CsvSource({
    "CURRENT_DISPATCH, expired,        REDISPATCH",
    "CURRENT_DISPATCH, delivery_limit, REDISPATCH",
    "CURRENT_DISPATCH, rejected,       REDISPATCH",
    "KNOWN_JOB,        expired,        NONE",
    "KNOWN_JOB,        rejected,       NONE",
    "KNOWN_BYTES,      rejected,       NONE",
    "KNOWN_BYTES,      expired,        KEEP",
    "ADOPTABLE,        rejected,       ADOPT",
    "ADOPTABLE,        expired,        KEEP",
    "NONE,             rejected,       KEEP"
  })
  void letter(Match match, String reason, Effect effect) {
    assertThat(LetterTable.decide(match, reason)).isEqualTo(effect);
  }
}
