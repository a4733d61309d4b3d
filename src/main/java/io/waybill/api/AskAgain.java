package io.waybill.api;

/**
 * Thrown by a route that rejects a model's reply. It fails the attempt, and drops the checkpoints
 * of the model replies that its exchange used, so that the next attempt asks for new ones.
 */
public class AskAgain extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** With no reason. */
  public AskAgain() {
    this("the route rejected a reply");
  }

  /** The message becomes the job's error. */
  public AskAgain(String message) {
    super(message);
  }

  /** The message becomes the job's error. */
  public AskAgain(String message, Throwable cause) {
    super(message, cause);
  }
}
