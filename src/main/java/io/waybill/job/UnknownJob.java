package io.waybill.job;

import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;

/** The queue has no job with this id. */
public final class UnknownJob extends BadInput {
  private static final long serialVersionUID = 1L;

  public UnknownJob(String queue, String id) {
    super("queue " + queue + " has no job '" + Texts.oneLine(id) + "'");
  }
}
