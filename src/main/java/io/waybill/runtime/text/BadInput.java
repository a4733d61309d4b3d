package io.waybill.runtime.text;

/** A mistake in a job, an option or a setting. The message is one line, fit to show to the user. */
public class BadInput extends IllegalArgumentException {
  private static final long serialVersionUID = 1L;

  public BadInput(String message) {
    super(Texts.oneLine(message));
  }
}
