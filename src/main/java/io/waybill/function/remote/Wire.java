package io.waybill.function.remote;

/** The sending side of one WebSocket. Any thread may use it, and nothing in it blocks. */
public interface Wire {
  /** Lines arrive in the order of these calls. They are dropped once the socket has closed. */
  void send(byte[] line);

  /** Asks for a sign of life. */
  void ping();

  /** Runs {@code task} on the thread that reads. */
  void later(Runnable task);

  /** On the thread that reads. No further line is read until {@link #resume}. */
  void pause();

  void resume();

  /** After the lines that have been sent. */
  void close();
}
