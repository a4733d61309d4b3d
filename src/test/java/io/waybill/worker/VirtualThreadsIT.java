package io.waybill.worker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.waybill.support.Rig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class VirtualThreadsIT {
  private static final String OPTIONS = "virtualThreads=true&timeout=1s&maxAttempts=1";

  @RegisterExtension final Rig rig = new Rig();

  @Test
  void jobsRunOnThemWithTheirTimeoutOrAnOlderJavaIsRefused() {
    if (Runtime.version().feature() < 24) {
      assertThatThrownBy(() -> rig.worker(OPTIONS, exchange -> {}))
          .hasStackTraceContaining("needs Java 24 or later for virtualThreads");
      return;
    }
    rig.worker(
        OPTIONS,
        exchange -> {
          Thread.sleep(Rig.jobId(exchange).equals("slow") ? 600_000 : 0);
          exchange.getMessage().setBody(Thread.currentThread().toString());
        });

    rig.submit("quick", "{}");
    rig.submit("slow", "{}");

    rig.awaitState("quick", "done");
    rig.awaitState("slow", "dead");
    assertThat(rig.job("quick", "result_text")).contains("VirtualThread");
    assertThat(rig.job("slow", "error")).contains("overran its timeout");
  }
}
