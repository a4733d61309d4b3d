package io.waybill.function;

/**
 * Unwinds a function whose run is over. It is an error so that {@code catch (Exception e)} lets it
 * by.
 */
public final class Abandoned extends Error {
  private static final long serialVersionUID = 1L;

  Abandoned() {
    super("this run of the function is over; let this error pass", null, false, false);
  }
}
