package io.waybill.job;

import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;

/** A name that no group of the queue has. */
public final class UnknownGroup extends BadInput {
  private static final long serialVersionUID = 1L;

  public UnknownGroup(String queue, String name) {
    super(
        "there is no group '"
            + Texts.oneLine(name)
            + "' in "
            + queue
            + "; `waybill groups "
            + queue
            + "` lists them");
  }
}
