package io.waybill.runtime;

/** Hears how far a long operation has come, possibly from several threads. */
@FunctionalInterface
public interface Progress {
  Progress NONE = (step, jobs) -> {};

  /** {@code jobs} have got through {@code step}, a word such as {@code read}. */
  void reached(String step, long jobs);
}
