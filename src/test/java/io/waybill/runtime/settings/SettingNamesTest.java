package io.waybill.runtime.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SettingNamesTest {
  @ParameterizedTest
  @CsvSource({
    "waybill.max-wait, waybill.maxWait",
    "waybill.audit_interval, waybill.auditInterval",
    "WAYBILL_MAXWAIT, waybill.maxWait",
    "WAYBILL_DB_POOL, waybill.db.pool",
    "waybill.model.gpt-4.daily-budget, waybill.model.gpt-4.dailyBudget",
    "WAYBILL_MODEL_GPT_4_DAILY_BUDGET, waybill.model.gpt-4.dailyBudget",
    "WAYBILL_MODEL_GPT4_DAILYBUDGET, waybill.model.gpt-4.dailyBudget",
  })
  void everySpellingNamesItsSetting(String typed, String name) {
    assertThat(SettingNames.spells(typed, name)).isTrue();
    assertThatCode(() -> SettingNames.refuseTypos(List.of(typed))).doesNotThrowAnyException();
  }

  @Test
  void modelsWithSimilarNamesShareNoKey() {
    assertThat(SettingNames.spells("waybill.model.a-b.key", "waybill.model.ab.key")).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "waybill.retension, waybill.retention",
    "waybill.amqp.uri, waybill.amqp.url",
    "waybill.model.m.budget-daily-, waybill.model.m.",
    "waybill.model.defualt.dailyBudget, waybill.model.default.dailyBudget",
    "waybill.models.default.url, waybill.model.default.url",
    "WAYBILL_GRCAE, WAYBILL_GRACE",
    "WAYBILL_MODEL_MY_LLM_DAYLY_BUDGET, WAYBILL_MODEL_MY_LLM_DAILY_BUDGET",
  })
  void typoIsRefusedWithTheNearestName(String typed, String right) {
    assertThatThrownBy(() -> SettingNames.refuseTypos(List.of(typed)))
        .hasMessageStartingWith(typed + " is not a setting; did you mean " + right);
  }

  @Test
  void veryLongNameIsRefusedWithNoSearchForTheNearest() {
    for (String name :
        List.of("waybill.model." + "m".repeat(500) + ".ulr", "WAYBILL_" + "A_".repeat(200))) {
      assertThatThrownBy(() -> SettingNames.refuseTypos(List.of(name)))
          .hasMessageEndingWith("is too long for a setting; the limit is 255 characters");
    }
  }

  @Test
  void namesOfOtherProgramsStopNoWorker() {
    String others =
        "waybill.terminal WAYBILL_ WAYBILL_SERVICES_DIR WAYBILL_SERVICE_HOST WAYBILL_PORT"
            + " WAYBILL_PORT_8080_TCP_ADDR WAYBILL_DB_PORT WAYBILL_DB_USER WAYBILL_AMQP_PORT"
            + " WAYBILL_MODEL_SERVICE_HOST WAYBILL_MODEL_PORT WAYBILL_TRACE WAYBILL_LOG"
            + " WAYBILL_TOKEN WAYBILL_URL WAYBILL_HOME WAYBILL_DB_URL WAYBILL_DB_URL2 my.waybill.x";

    assertThatCode(() -> SettingNames.refuseTypos(List.of(others.split(" "))))
        .doesNotThrowAnyException();
  }
}
