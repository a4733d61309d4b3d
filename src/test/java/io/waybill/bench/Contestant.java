package io.waybill.bench;

/** A way of running jobs. It is given its step when it is made, and is stopped at first. */
interface Contestant extends AutoCloseable {
  /** Adds a backlog of jobs with the ids {@code from} and up. */
  void fill(long from, int jobs) throws Exception;

  void start() throws Exception;

  void stop() throws Exception;

  /** How many jobs have ended, by the contestant's own record. */
  long finished() throws Exception;
}
