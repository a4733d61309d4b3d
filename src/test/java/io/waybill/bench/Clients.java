package io.waybill.bench;

import io.waybill.runtime.Threads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;

/** Clients that share a submit between them. Each waits for its reply before it sends more. */
final class Clients implements Sender {
  static final int MANY = Integer.getInteger("bench.clients", 32);
  private static final int BATCH = 1000;

  private final List<Sender> clients = new ArrayList<>();
  private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("client"));
  private final int batch;

  private Clients(int count, int batch, Callable<Sender> client) throws Exception {
    this.batch = batch;
    for (int i = 0; i < count; i++) {
      clients.add(client.call());
    }
  }

  static Sender oneAtATime(Callable<Sender> client) throws Exception {
    return new Clients(MANY, 1, client);
  }

  /** Two, so that one makes its batch while the other waits. */
  static Sender inBatches(Callable<Sender> client) throws Exception {
    return new Clients(2, BATCH, client);
  }

  @Override
  public void prepare(long from, int jobs) throws IOException {
    for (Sender client : clients) {
      client.prepare(from, jobs);
    }
  }

  @Override
  public void submit(long from, int jobs) throws Exception {
    if (jobs == 1) {
      // A hand-over to another thread would count as latency.
      clients.get(0).submit(from, 1);
      return;
    }
    AtomicLong next = new AtomicLong(from);
    List<Callable<Object>> shares = new ArrayList<>();
    for (Sender client : clients) {
      shares.add(
          () -> {
            for (long at = next.getAndAdd(batch); at < from + jobs; at = next.getAndAdd(batch)) {
              client.submit(at, (int) Math.min(batch, from + jobs - at));
            }
            return client;
          });
    }
    for (Future<Object> share : threads.invokeAll(shares)) {
      share.get();
    }
  }

  @Override
  public void close() throws Exception {
    threads.shutdown();
    for (Sender client : clients) {
      client.close();
    }
  }
}
