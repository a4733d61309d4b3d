package io.waybill.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.fuzz.Sample;
import io.waybill.fuzz.Target;
import java.util.List;
import java.util.Set;

/** The paths and queries of the HTTP API, for the fuzzer. */
public final class RequestTargets {
  public static final List<Target> ALL =
      List.of(
          Target.of(
              "http-url",
              Target.TYPED,
              RequestTargets::check,
              "a%2Fb+%C3%A9\nafter=12&id=x+y%25&&wait"));

  private RequestTargets() {}

  private static void check(Sample sample) throws Exception {
    String id = Urls.pathSegment(new String(sample.lineBytes(), ISO_8859_1));
    String[] link = Urls.job("q", id).substring("/api/queues/q/jobs/".length()).split("\\?", 2);
    assertThat(
            Target.unrefused(
                () ->
                    link.length == 1
                        ? Urls.pathSegment(link[0])
                        : Urls.query(link[1], Set.of("id")).get("id")))
        .isEqualTo(id);
    Set<String> known = Set.of("after", "id", "wait");
    assertThat(Urls.query(new String(sample.rest(), ISO_8859_1), known).keySet()).isSubsetOf(known);
  }
}
