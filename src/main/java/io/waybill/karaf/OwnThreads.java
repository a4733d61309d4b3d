package io.waybill.karaf;

import io.waybill.runtime.Threads;

/**
 * Waybill runs on no thread of Karaf's. Those outlive the bundle, and what Camel or Jackson leaves
 * in a thread would keep it loaded.
 */
final class OwnThreads {
  private OwnThreads() {}

  /** A thread, not yet started, in which libraries find this bundle's classes and resources. */
  static Thread of(String name, Runnable task) {
    Thread thread = Threads.named(name).newThread(task);
    thread.setContextClassLoader(OwnThreads.class.getClassLoader());
    return thread;
  }
}
