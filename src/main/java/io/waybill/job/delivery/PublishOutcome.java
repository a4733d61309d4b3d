package io.waybill.job.delivery;

/** What the broker said to one publish. Only {@link Confirmed} makes a job queued. */
public sealed interface PublishOutcome {
  /** {@code confirmed}, {@code returned}, {@code nacked} or {@code unknown}. */
  String word();

  /** The reason, or empty. */
  default String detail() {
    return "";
  }

  /** The broker took responsibility for the message, and did not return it. */
  record Confirmed() implements PublishOutcome {
    @Override
    public String word() {
      return "confirmed";
    }
  }

  /** No queue was bound for the message. The confirm that follows a return means nothing more. */
  record Returned(int replyCode, String replyText) implements PublishOutcome {
    @Override
    public String word() {
      return "returned";
    }

    @Override
    public String detail() {
      return replyCode + " " + replyText;
    }
  }

  /** The broker refused the message, as a full queue does. */
  record Nacked() implements PublishOutcome {
    @Override
    public String word() {
      return "nacked";
    }
  }

  /** The broker refused the message for its size, and would do so again. */
  record TooLarge(String reason) implements PublishOutcome {
    @Override
    public String word() {
      return "nacked";
    }

    @Override
    public String detail() {
      return reason;
    }

    /** The error of the job that this makes dead. */
    public String error() {
      return "the broker refused it: "
          + reason
          + "; raise the broker's max_message_size, then replay it";
    }
  }

  /** No answer came. The message may or may not be in a queue. */
  record Unknown(String cause) implements PublishOutcome {
    @Override
    public String word() {
      return "unknown";
    }

    @Override
    public String detail() {
      return cause;
    }
  }
}
