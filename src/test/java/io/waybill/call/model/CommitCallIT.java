package io.waybill.call.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

/** An {@code onCommit} route is repeated through an outage, so it must buy nothing. */
class CommitCallIT extends ModelRig {
  @Test
  void modelStepThatOnCommitReachesFailsTheStart() {
    assertThatThrownBy(
            () ->
                rig.start(
                    routes -> {
                      routes.from(rig.uri("onCommit=direct:save")).log("run");
                      routes
                          .from("direct:save")
                          .filter(routes.body())
                          .to("direct://ask?block=false");
                      routes.from("direct:ask").to("direct:save").to("waybill-model:m");
                    }))
        .hasStackTraceContaining("onCommit=direct:save leads to waybill-model:m");
  }

  @Test
  void modelStepThatOnlyTheCallShowsEndsTheJobUnpaid() {
    rig.start(
        routes -> {
          routes.from(rig.uri("onCommit=direct:save")).to("waybill-model:m");
          routes
              .from("direct:save")
              .setHeader("next", routes.constant("waybill-model:m"))
              .toD("${header.next}");
        });

    rig.submit("a", "\"hi\"");

    rig.awaitState("a", "dead");
    assertThat(rig.job("a", "error")).contains("onCommit");
    assertThat(server.count()).isEqualTo(1);
  }
}
