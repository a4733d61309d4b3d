package io.waybill.function.remote;

import java.util.Map;

/** The worker's consumers of the queues that belong to remote functions. */
public interface RemoteQueues {
  /**
   * Consumes the queue with these options from now on, or refuses it or them. A queue that was not
   * open takes no job until it has a size.
   */
  void open(String queue, Map<String, String> options);

  /**
   * Does not block.
   *
   * @param slots those of the processes that take jobs
   * @param others the jobs that are running in processes that take no more
   */
  void resize(String queue, int slots, int others);

  /** Says whether it could. It does not wait for a job whose model call is still open. */
  boolean close(String queue);
}
