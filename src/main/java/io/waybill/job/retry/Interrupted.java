package io.waybill.job.retry;

/** The process that ran the attempt's function is gone. That counts as a worker's crash does. */
public final class Interrupted extends SentBack {
  private static final long serialVersionUID = 1L;

  public Interrupted(String reason) {
    super(reason);
  }
}
