package io.waybill.ops.access;

import java.util.Locale;

/** What a token may do in its queues. No right includes another. */
public enum Right {
  SUBMIT,
  READ,
  /** Replay, cancel, pause and resume. */
  OPERATE,
  SIGNAL,
  /** Run their jobs as remote functions. */
  WORK;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
