package io.waybill.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SqlStepTest extends CostlyRoutes {
  @Test
  void sqlOnTheLedgersDatabaseArrivesAtAMock() throws Exception {
    TestQueue queue =
        start(r -> r.from("waybill:work").to("sql:select 1", "sql:select 2?dataSource=#waybill"));

    assertThat(queue.deliver("a", "7").result()).isEqualTo(7);
    assertThat(getMockEndpoint("mock:sql").getReceivedCounter()).isEqualTo(2);
  }
}
