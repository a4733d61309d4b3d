package io.waybill.ledger.db;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.runtime.text.BadInput;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.ds.PGSimpleDataSource;

class DatabaseUrlTest {
  @ParameterizedTest
  @ValueSource(strings = {"sslmode", "sslMode", "SSLMODE", "ssl_mode", "ssl-mode"})
  void noSpellingOfSslmodeLeavesTheServerUnverified(String name) {
    assertThat(source(name + "=verify-full").getSslMode()).isEqualTo("verify-full");
  }

  @Test
  void takesLibpqsNamesAndIgnoresThoseOfOtherTools() {
    PGSimpleDataSource source =
        source(
            "application_name=shop&channel_binding=require&connect_timeout=7"
                + "&sslnegotiation=direct&pgbouncer=true");

    assertThat(source.getApplicationName()).isEqualTo("shop");
    assertThat(source.getChannelBinding()).isEqualTo("require");
    assertThat(source.getConnectTimeout()).isEqualTo(7);
    assertThat(source.getSslNegotiation()).isEqualTo("direct");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"ssl-mode=REQUIRED", "sslmode=on", "socketTimeout=30s", "connect_timeout=soon"})
  void valueThatCouldNeverConnectIsRefusedAndNotWaitedOut(String parameter) {
    assertThatThrownBy(() -> source(parameter))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining("WAYBILL_DB_URL")
        .hasMessageNotContaining("secret");
  }

  private static PGSimpleDataSource source(String query) {
    return new DatabaseUrl("postgresql://user:secret@localhost/jobs?" + query).dataSource(0);
  }
}
