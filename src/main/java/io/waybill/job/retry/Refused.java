package io.waybill.job.retry;

/** Ends a job as dead before its route has run, and so with no attempt spent. */
public class Refused extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Refused(String why) {
    super(why);
  }
}
