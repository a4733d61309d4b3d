package io.waybill.ops;

import io.waybill.job.BadInput;
import io.waybill.job.Texts;

/** The queue has no job with this id. */
public final class UnknownJob extends BadInput {
  private static final long serialVersionUID = 1L;

  UnknownJob(String queue, String id) {
    super("queue " + queue + " has no job '" + Texts.oneLine(id) + "'");
  }
}
