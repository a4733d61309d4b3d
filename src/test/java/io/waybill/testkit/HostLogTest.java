package io.waybill.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.api.PermanentFailure;
import io.waybill.api.RetryLater;
import io.waybill.job.JobState;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.camel.LoggingLevel;
import org.apache.camel.spi.CamelLogger;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.Logger;

/** What Camel's error handler writes in a host that has not silenced it. */
class HostLogTest extends CostlyRoutes {
  private final List<String> logged = new CopyOnWriteArrayList<>();

  private CamelLogger recorder() {
    return new CamelLogger(
        (Logger)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {Logger.class},
                (proxy, method, arguments) -> {
                  if (method.getName().equals("error")) {
                    logged.add(Arrays.toString(arguments));
                  }
                  return method.getReturnType() == boolean.class ? true : null;
                }),
        LoggingLevel.ERROR);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void onlyAnUnintendedFailureIsLoggedAndWithoutAServicesPath(int redeliveries) throws Exception {
    context.setMessageHistory(true);
    AtomicInteger runs = new AtomicInteger();
    start(
        r -> {
          r.errorHandler(
              r.defaultErrorHandler()
                  .logger(recorder())
                  .maximumRedeliveries(redeliveries)
                  .redeliveryDelay(0));
          r.from("waybill:work").split(r.body()).parallelProcessing().to("direct:waits");
          r.from("direct:waits")
              .process(
                  exchange -> {
                    runs.incrementAndGet();
                    throw new RetryLater();
                  });
          r.from("waybill:typed").to("waybill-checkpoint:direct:typed");
          r.from("direct:typed").bean(TypedStepTest.Classifier.class);
          r.from("waybill:buggy")
              .to("waybill-http:http://127.0.0.1/hunter2?k=v")
              .throwException(new IllegalStateException("a bug"));
          r.from("direct:hosts").throwException(new PermanentFailure("not a job's"));
        });

    assertThat(queue("work").deliver("a", "[1]").attempts()).isZero();
    assertThat(runs).as("the host's handler still redelivers").hasValue(1 + redeliveries);
    assertThat(queue("typed").deliver("a", "{}").state()).isEqualTo(JobState.DEAD);
    assertThat(logged).isEmpty();

    queue("buggy").deliver("a", "{}");
    template.send("direct:hosts", exchange -> {});
    assertThat(logged).hasSize(2);
    assertThat(logged.get(0))
        .contains("a bug", "waybill-http:http://127.0.0.1")
        .doesNotContain("hunter2");
    assertThat(logged.get(1)).contains("not a job's");
  }
}
