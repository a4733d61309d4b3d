package io.waybill.call.service;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.runtime.settings.SettingReader;
import io.waybill.runtime.text.BadInput;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServiceTest {
  private static final String URL = "waybill.service.ocr.url";

  @Test
  void settingsInAnySpellingBelongToTheirOrigin() {
    Map<String, Service> services =
        read(
            Map.of(
                "waybill.service.my-ocr.url", "HTTPS://Ocr.test:443/read",
                "WAYBILL_SERVICE_MY_OCR_KEY", "sesame",
                "WAYBILL_SERVICE_MY_OCR_MAX_CONCURRENT", "2",
                "WAYBILL_SERVICE_MAIL_URL", "http://ocr.test:8000",
                "WAYBILL_SERVICE_MAIL_HEADERS", "X-Api-Key: open\nX-Team: red",
                "WAYBILL_SERVICE_HOST", "set by Kubernetes"));

    assertThat(services).containsOnlyKeys("https://ocr.test", "http://ocr.test:8000");
    Service ocr = services.get("https://ocr.test");
    assertThat(ocr.headers()).isEqualTo(Map.of("Authorization", "Bearer sesame"));
    assertThat(ocr.allowance().maxConcurrent()).isEqualTo(2);
    assertThat(services.get("http://ocr.test:8000").secrets()).containsExactly("open");
  }

  @ParameterizedTest
  @CsvSource({
    "waybill.service.ocr.header, sesame, did you mean waybill.service.ocr.headers",
    "waybill.service.ocr.dailyBudget, 5, is not a setting",
    "WAYBILL_SERVICE_OCR_MAX_CONCURENT, 5, did you mean WAYBILL_SERVICE_OCR_MAX_CONCURRENT",
    "waybill.service.orc.key, sesame, set waybill.service.orc.url",
    "waybill.service.ocr.key, open sesame, holds a space",
    "waybill.service.ocr.headers, sesame, one header to a line",
    "waybill.service.ocr.headers, Idempotency-Key: sesame, cannot set Idempotency-Key",
    "waybill.service.ocr.requestsPerMinute, 0, a whole number above zero",
    "waybill.service.two.url, http://ocr.test/sesame, the same origin",
    "waybill.service.two.url, http://ada:sesame@two.test, no user or password",
  })
  void mistakeIsNamedWithoutItsSecret(String name, String value, String why) {
    assertThatThrownBy(() -> read(Map.of(URL, "http://ocr.test", name, value)))
        .isInstanceOf(BadInput.class)
        .hasMessageContaining(why)
        .hasMessageNotContaining("sesame");
  }

  private static Map<String, Service> read(Map<String, String> settings) {
    return Service.all(SettingReader.of(List.of(settings)).checked());
  }
}
