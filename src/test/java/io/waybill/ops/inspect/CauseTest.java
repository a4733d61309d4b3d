package io.waybill.ops.inspect;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CauseTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "a | a page is blank | a page is blank",
        "a | no row for 'a' | no row for '*'",
        "scan.pdf | cannot open scan.pdf | cannot open *",
        "a | HTTP 400: 9120 tokens (request id req_8f3a) | HTTP 400: * tokens (request id *)",
        "a | page 404 took 1.5s at 10.0.0.7 | page * took * at *",
        "a | no user dead-beef-4abc for $x | no user * for $x",
        "a | 第3页是空白的 | 第*页是空白的",
        "a | 数据库连接在30秒后超时 | 数据库连接在*秒后超时",
        "a | ページ１２は空白です | ページ*は空白です",
        "a | 3페이지가 비어 있습니다 | *페이지가 비어 있습니다",
        "a | Server returned HTTP response code: 503 for 7 | Server returned HTTP response code: 503 for *",
        "a | response code: 400 | response code: 400",
        "a | 邮箱ann@example.com已满 | 邮箱*已满",
        "a | 请求https://example.com/x超时 | 请求https://example.com/*超时",
        "a | HTTP 503错误 | HTTP 503错误",
        "a | got 503 from node 7 | got 503 from node *",
        "a | Error (503), try 2 | Error (503), try *",
        "a | 503 SERVICE_UNAVAILABLE | 503 SERVICE_UNAVAILABLE",
        "a | error code 1062 | error code 1062",
        "a | unknown country code 49 | unknown country code *",
        "a | failed with statusCode=429, 3 left | failed with statusCode=429, * left",
        "a | HTTP/1.1 502 after 9s | HTTP/1.1 502 after *",
        "a | 503 Service Unavailable | 503 Service Unavailable",
        "a | exit code 137 of 4711 | exit code 137 of *",
        "a | SQLSTATE 23505 in row 9 | SQLSTATE 23505 in row *",
        "a | no zip code 90210 | no zip code *",
        "a | Mailbox ann.lee+x@mail.example.com is unknown | Mailbox * is unknown",
        "margaret | Mailbox margaret@example.com is unknown. | Mailbox * is unknown.",
        "a | no reply from https://example.com/users/ann?x=y. | no reply from https://example.com/*.",
        "a | cannot read /data/in/ann.pdf: denied | cannot read *: denied",
        "a | /review/text: is required | /review/text: is required"
      })
  void keepsWhatTellsCauseApartAndDropsWhatTellsJobsApart(String id, String error, String cause) {
    assertThat(Cause.of(id, error)).isEqualTo(cause);
  }

  @Test
  void wholeErrorHasTheCauseOfTheStartThatTheGroupsAreMadeFrom() {
    assertThat(Cause.of("a", "😀".repeat(500))).isEqualTo(Cause.of("a", "😀".repeat(240)));
    assertThat(Cause.of("a", "first\nsecond")).isEqualTo("first");
  }
}
