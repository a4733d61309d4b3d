package io.waybill.chaos;

import io.waybill.call.batch.BatchProvider;
import io.waybill.call.batch.BatchProvider.Answer;
import io.waybill.call.batch.BatchProvider.Created;
import io.waybill.call.batch.BatchProvider.Request;
import io.waybill.support.Fault;
import io.waybill.support.Jar;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.Timer;
import java.util.TimerTask;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * The two model providers: {@code first} has OpenAI's APIs, and {@code second} Anthropic's. Each
 * reply that one bills is a numbered sale of the {@link CountingService}, whether or not anybody
 * reads it. A batch ends one or two seconds after it was made.
 */
final class Providers implements AutoCloseable {
  final BatchProvider first = new BatchProvider();
  final BatchProvider second = new BatchProvider();
  final List<BatchProvider> both = List.of(first, second);

  private final CountingService service;
  private final Timer clock = new Timer("providers", true);
  private volatile BiConsumer<BatchProvider, Created> ending = Providers::finish;

  Providers(CountingService service) {
    this.service = service;
    for (BatchProvider provider : both) {
      provider.hold(true);
      provider.answer(this::sell);
      clock.schedule(batchesOf(provider), 1000, 1000);
    }
  }

  Jar configure(Jar worker) {
    return configure(configure(worker, "FIRST", first), "SECOND", second)
        .withEnv("WAYBILL_MODEL_SECOND_API", "messages");
  }

  /** Until the fault is closed, this is what happens to a batch when its time has come. */
  Fault endBatches(BiConsumer<BatchProvider, Created> how) {
    ending = how;
    return new Fault(() -> ending = Providers::finish);
  }

  /** Until the fault is closed, the provider gives an error wherever {@code refusal} has one. */
  Fault refuse(BatchProvider provider, Function<Request, Optional<Answer>> refusal) {
    provider.answer(request -> refusal.apply(request).orElseGet(() -> sell(request)));
    return new Fault(() -> provider.answer(this::sell));
  }

  static void finish(BatchProvider provider, Created batch) {
    provider.finish(batch.id());
  }

  private Answer sell(Request request) {
    return request.reply("#" + service.sell(request.prompt(), request.batched()));
  }

  private static Jar configure(Jar worker, String name, BatchProvider provider) {
    String prefix = "WAYBILL_MODEL_" + name;
    return worker
        .withEnv(prefix + "_URL", provider.url())
        .withEnv(prefix + "_KEY", BatchProvider.KEY)
        .withEnv(prefix + "_MODEL", "small");
  }

  private TimerTask batchesOf(BatchProvider provider) {
    Set<String> seen = new HashSet<>();
    return new TimerTask() {
      @Override
      public void run() {
        List<Created> open = provider.created().stream().filter(each -> !each.ended()).toList();
        open.stream()
            .filter(batch -> seen.contains(batch.id()))
            .forEach(batch -> ending.accept(provider, batch));
        seen.clear();
        seen.addAll(open.stream().map(Created::id).collect(Collectors.toSet()));
      }
    };
  }

  @Override
  public void close() {
    clock.cancel();
    both.forEach(BatchProvider::close);
  }
}
