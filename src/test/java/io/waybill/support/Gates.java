package io.waybill.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;

/** A step that records each run, and keeps every job waiting until the test lets it through. */
public final class Gates implements Processor {
  private final List<String> runs = new CopyOnWriteArrayList<>();
  private final Map<String, CountDownLatch> gates = new ConcurrentHashMap<>();

  @Override
  public void process(Exchange exchange) throws InterruptedException {
    String id = Rig.jobId(exchange);
    runs.add(id);
    gate(id).await();
    exchange.getMessage().setBody("result of " + id);
  }

  public Gates open(String... ids) {
    for (String id : ids) {
      gate(id).countDown();
    }
    return this;
  }

  public void awaitRun(String... ids) {
    Rig.eventually(() -> assertThat(runs).contains(ids));
  }

  /** The id of every run so far, in order. */
  public List<String> runs() {
    return runs;
  }

  private CountDownLatch gate(String id) {
    return gates.computeIfAbsent(id, key -> new CountDownLatch(1));
  }
}
