package io.waybill.ops.inspect;

import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;

/** A job has nothing on record of a step that was asked for. */
public final class UnknownStep extends BadInput {
  private static final long serialVersionUID = 1L;

  UnknownStep(String id, String step) {
    super(
        "job '%s' has nothing on record of a step '%s'; the option keepSteps keeps steps after their job has gone on"
            .formatted(Texts.oneLine(id), Texts.oneLine(Texts.error(step))));
  }
}
