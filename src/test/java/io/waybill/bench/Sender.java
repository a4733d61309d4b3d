package io.waybill.bench;

import java.io.IOException;

/** A way of submitting jobs. A job's number gives its {@link Site#id}. */
interface Sender extends AutoCloseable {
  /** Whatever precedes a submit and is no part of it, such as writing its file. */
  default void prepare(long from, int jobs) throws IOException {}

  /** Returns when all of the jobs are accepted. */
  void submit(long from, int jobs) throws Exception;

  @Override
  default void close() throws Exception {}
}
