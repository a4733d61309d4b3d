package io.waybill.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.cli.Cli;
import java.net.http.HttpRequest.BodyPublishers;
import org.junit.jupiter.api.Test;

class EraseIT extends HttpRig {
  @Test
  void deleteErasesAJobOnlyWithTheRightToOperate() {
    start();
    http.put(jobs + "/a%2Fb", "\"private\"").expect(201);
    finished("a%2Fb");
    String reader =
        new Cli(rig)
            .run("token", "create", "reader", "--queue", "*", "--rights", "read,submit")
            .orFail()
            .strip();
    delete(http.as(reader), "a%2Fb").expect(403);
    delete(http, "unknown").expect(404);
    assertThat(finished("a%2Fb").body()).contains("private");

    assertThat(delete(http, "a%2Fb").expect(200).text("/erased")).isEqualTo("1");
    assertThat(delete(http, "-?id=a/b").expect(200).text("/erased")).isEqualTo("0");
    assertThat(finished("a%2Fb").body()).doesNotContain("private").contains("erased by token:");
    http.put(jobs + "/a%2Fb", "\"private\"").expect(200);
    http.put(jobs + "/a%2Fb", "\"other\"").expect(409);
  }

  private Http.Answer delete(Http as, String id) {
    return as.send("DELETE", jobs + "/" + id, BodyPublishers.noBody()).join();
  }
}
