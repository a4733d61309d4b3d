package io.waybill.function;

/** Says whether a function in another process has nothing more to ask for. It must not block. */
public interface Idleness {
  /** {@code change} marks the latest start or end of a call, and so many calls are waiting. */
  boolean isIdle(long change, int waits);
}
