package io.waybill.bench;

import static io.waybill.function.Functions.function;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.api.JobFunction;
import io.waybill.ops.access.Reach;
import io.waybill.support.Patience;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.apache.camel.builder.RouteBuilder;
import org.apache.camel.model.RouteDefinition;

/** Jobs whose steps are recorded, as a route and as a function. */
final class Steps {
  static final int COUNT = 3;

  private static final int WAITS = 200;

  private Steps() {}

  static Contestant inRoute(Site site, int concurrency, Runnable step) throws Exception {
    return worker(
        site,
        concurrency,
        (routes, route) -> {
          for (int i = 0; i < COUNT; i++) {
            route.to("waybill-checkpoint:direct:step-" + i);
            routes.from("direct:step-" + i).process(WaybillWorker.work(step));
          }
        });
  }

  static Contestant inFunction(Site site, int concurrency, Runnable step) throws Exception {
    JobFunction<Object, String> three =
        (job, payload) -> {
          String output = "";
          for (int i = 0; i < COUNT; i++) {
            output =
                job.step(
                    "step-" + i,
                    String.class,
                    () -> {
                      step.run();
                      return "ok";
                    });
          }
          return output;
        };
    return worker(
        site, concurrency, (routes, route) -> route.to(function("three", Object.class, three)));
  }

  /**
   * One function with so many steps on record, and then a loop of waits. The time is from before a
   * signal is sent to the line after its wait.
   */
  static List<Figure> goingOn(Site site, int steps) throws Exception {
    AtomicInteger passed = new AtomicInteger();
    BlockingQueue<Long> wentOn = new LinkedBlockingQueue<>();
    JobFunction<Object, String> loop =
        (job, payload) -> {
          for (int i = 0; i < steps; i++) {
            job.step("step-" + i, String.class, () -> Site.PAYLOAD_TEXT);
          }
          for (int i = 0; i < WAITS; i++) {
            job.approved("wait-" + i, null);
            if (passed.compareAndSet(i, i + 1)) {
              wentOn.add(System.nanoTime());
            }
          }
          return "ok";
        };
    try (var worker =
        new WaybillWorker(
            site,
            site.db.url(),
            WaybillWorker.DEFAULTS,
            (routes, route) -> route.to(function("loop", Object.class, loop)))) {
      worker.use(Way.ROUTE.open(site, worker));
      worker.submit(0, 1);
      List<Double> millis = new ArrayList<>();
      for (int i = 0; i < WAITS; i++) {
        String parked = "select count(*) from waybill.live where wait_key = 'wait-" + i + "'";
        Patience.until("the next wait", () -> site.db.number(parked) == 1);
        long start = System.nanoTime();
        worker
            .operations()
            .control()
            .signal(
                Reach.ALL,
                site.queue,
                Site.id(0),
                "wait-" + i,
                "true".getBytes(UTF_8),
                null,
                "bench");
        millis.add((wentOn.poll(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS) - start) / 1e6);
      }
      millis.sort(null);
      return List.of(
          Figure.of("going-on-p50", "ms", millis.get(WAITS / 2)),
          Figure.of("going-on-p99", "ms", millis.get(WAITS * 99 / 100)));
    }
  }

  private static Contestant worker(
      Site site, int concurrency, BiConsumer<RouteBuilder, RouteDefinition> steps)
      throws Exception {
    var worker = new WaybillWorker(site, site.db.url(), WaybillWorker.raised(concurrency), steps);
    worker.use(Way.FILE.open(site, worker));
    return worker;
  }
}
