package io.waybill.chaos;

import io.waybill.api.CallOptions;
import io.waybill.api.JobFunction;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * The Java function of the load, run inside the worker. It has two turns, each with a model call,
 * three calls in parallel and a wait. {@code sdk/python/chaos/agent.py} is the same in Python.
 */
public final class Agent implements JobFunction<Map<String, Object>, Long> {
  private static final CallOptions FIRST = CallOptions.DEFAULT.model("first");
  private static final boolean CHANGED = Deploy.isChanged(System.getenv());

  private final Step step = new Step();
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @Override
  public Long run(io.waybill.api.Job job, Map<String, Object> input) {
    try {
      step.begin(job.id(), job.attempt());
      if (CHANGED) {
        job.step("added", () -> {});
      }
      var replies = new ArrayList<Object>();
      int signal = 0;
      for (int turn = 1; turn <= 2; turn++) {
        // The audit knows which signal was sent, so it will miss this sale if another has come.
        replies.add(ask(job, "plan-" + signal, FIRST.fallback("second")));
        for (Future<Object> call : threads.invokeAll(calls(job, input, turn))) {
          replies.add(call.get());
        }
        if (turn == 1) {
          signal = job.waitFor("go", Integer.class);
        } else {
          job.sleep("nap", Kind.NAP);
        }
      }
      return job.step("last", Long.class, () -> step.run(input, job.attempt(), "" + replies));
    } catch (Throwable anything) {
      return step.caught();
    }
  }

  private List<Callable<Object>> calls(
      io.waybill.api.Job job, Map<String, Object> input, int turn) {
    boolean batched = turn == 2 && Kind.of((String) input.get("kind")) == Kind.BATCHING_AGENT;
    CallOptions options = batched ? FIRST.batch(Duration.ofSeconds(20)) : FIRST;
    var calls = new ArrayList<Callable<Object>>();
    calls.add(() -> ask(job, "check-" + turn, options));
    for (String tool : List.of("read-" + turn, "write-" + turn)) {
      calls.add(() -> job.step(tool, Long.class, () -> step.charge(job.id() + ":" + tool)));
    }
    if (CHANGED) {
      Collections.reverse(calls);
    }
    return calls;
  }

  private static String ask(io.waybill.api.Job job, String name, CallOptions options) {
    return job.model(name, job.id() + ":" + name + (CHANGED ? ":reworded" : ""), options);
  }
}
