package io.waybill.http;

import io.waybill.runtime.Threads;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Apart, so that submits which wait for a slow broker cannot keep anyone from looking or acting.
 */
final class ApiThreads implements AutoCloseable {
  final ExecutorService readers = Executors.newFixedThreadPool(4, Threads.named("http-read"));

  /** Many, because single jobs share statements and confirms, and their threads only wait. */
  final ExecutorService submitters = Threads.upTo(64, "http-submit");

  final ExecutorService operators = Executors.newFixedThreadPool(2, Threads.named("http-operate"));

  /** Fewer than the connections in their pools, so that small requests always find one. */
  final ExecutorService largeReaders =
      Executors.newFixedThreadPool(2, Threads.named("http-read-large"));

  /** A table of results is written in one go, which can take minutes. */
  final ExecutorService tables = Threads.upTo(1, "http-table");

  final ExecutorService largeSubmitters =
      Executors.newFixedThreadPool(2, Threads.named("http-submit-large"));

  @Override
  public void close() {
    List.of(readers, largeReaders, tables, largeSubmitters, submitters, operators)
        .forEach(ExecutorService::shutdownNow);
  }
}
