package io.waybill.cli;

/** The exit codes. */
final class Exit {
  static final int FINE = 0;

  /** A job or a service failed. */
  static final int FAILED = 1;

  /** Bad usage or input; nothing was stored. */
  static final int BAD_INPUT = 2;

  /** Stored and due, but not yet queued. */
  static final int NOT_QUEUED = 3;

  /** Ended by Ctrl-C or SIGTERM. */
  static final int INTERRUPTED = 130;

  private Exit() {}
}
