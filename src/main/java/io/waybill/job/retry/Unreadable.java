package io.waybill.job.retry;

/** A payload that is not in its queue's format. No route sees it. */
public final class Unreadable extends Refused {
  private static final long serialVersionUID = 1L;

  public Unreadable(String why) {
    super("unreadable: " + why);
  }
}
