package io.waybill.ops.inspect;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonValue;
import io.waybill.job.Wait;
import io.waybill.job.WaitTable;
import io.waybill.job.WaitTable.Signal;
import io.waybill.ledger.reports.Histories;
import io.waybill.ops.access.OtherQueues;
import io.waybill.ops.access.Reach;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A job's steps, oldest first.
 *
 * @param stepsOmitted how many more there are
 */
public record Steps(List<Step> steps, long stepsOmitted) {
  /** Of the open steps, and again of the unasked. A function has no more signals than this. */
  private static final int MOST_MARKED = 1000;

  private static final int MOST_OTHERS = 200;
  private static final int OUTPUT_START_BYTES = 200;

  /** How a step stands. */
  public enum State {
    DONE,
    RUNNING,
    /** For good, or only in an attempt, so that the next runs it again. */
    FAILED,
    WAITING,
    TIMED_OUT,
    /** A wait that is not over, and that the job does not wait for. */
    DROPPED;

    @JsonValue
    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  /**
   * One step. What does not apply to it, or may not be seen, is null.
   *
   * @param name the one that its function gave it, its id in its route, or else what it calls
   * @param callId tells it from others of its name
   * @param at when it was first recorded
   * @param millis how long it took
   * @param costIsPartial whether its cost leaves out calls whose cost is not known
   * @param unasked the latest run did not ask for it, so it may have been renamed
   * @param until the deadline of one that is waiting
   * @param model the one that answered
   * @param queue that of a map's {@code children}
   * @param hasContent whether the reader can ask for its request or its output
   * @param outputStart the first characters of its output as JSON text
   */
  public record Step(
      String name,
      String callId,
      String kind,
      State state,
      Instant at,
      @Nullable Long millis,
      @Nullable BigDecimal cost,
      boolean costIsPartial,
      int reuses,
      boolean unasked,
      @Nullable Instant until,
      @Nullable String model,
      @Nullable String queue,
      @Nullable Integer children,
      @Nullable String error,
      boolean hasContent,
      @Nullable String outputStart) {}

  static Steps of(Histories histories, String queue, String id, Reach reach) {
    List<Histories.Step> read =
        histories.steps(queue, id, MOST_MARKED, MOST_OTHERS, OUTPUT_START_BYTES);
    return new Steps(
        read.stream().map(each -> step(each, reach)).toList(),
        read.isEmpty() ? 0 : read.get(0).steps() - read.size());
  }

  private static Step step(Histories.Step read, Reach reach) {
    State state = state(read);
    boolean seesQueue = read.queue() == null || reach.queues().test(read.queue());
    boolean hasContent =
        reach.seesSteps() && seesQueue && (read.hasRequest() || read.outputBytes() != null);
    return new Step(
        read.name(),
        read.callId(),
        read.kind(),
        state,
        read.at(),
        read.millis(),
        read.cost(),
        read.costIsPartial(),
        read.reuses(),
        read.unasked(),
        state == State.WAITING ? read.deadline() : null,
        read.model(),
        seesQueue ? read.queue() : null,
        read.children(),
        state == State.FAILED ? OtherQueues.hide(reach, read.error()) : null,
        hasContent,
        hasContent ? outputStart(read) : null);
  }

  private static @Nullable String outputStart(Histories.Step read) {
    byte[] start = read.output();
    if (start == null) {
      return null;
    }
    String text = new String(start, UTF_8);
    // The cut may have split a character.
    return Objects.equals(read.outputBytes(), (long) start.length)
        ? text
        : text.replaceFirst("\uFFFD+$", "") + "...";
  }

  private static State state(Histories.Step read) {
    return switch (read.part()) {
      case "output", "answered" -> State.DONE;
      case "running" -> State.RUNNING;
      case "failure" -> read.kind().equals("signal") ? State.TIMED_OUT : State.FAILED;
      case "tried", "unanswered" -> State.FAILED;
      default -> read.awaited() ? ofWait(read) : State.DROPPED;
    };
  }

  /** A signal or a sleep is over before its job has gone on and recorded that. */
  private static State ofWait(Histories.Step read) {
    Boolean late = read.signalIsLate();
    WaitTable.Facts facts =
        new WaitTable.Facts(
            read.kind().equals("signal") ? Wait.Kind.SIGNAL : Wait.Kind.TIME,
            late == null ? Signal.NONE : late ? Signal.LATE : Signal.IN_TIME,
            Boolean.TRUE.equals(read.timeIsUp()),
            /* childUnfinished= */ false,
            /* childFailed= */ false,
            WaitTable.Mark.NOT_PASSED);
    return switch (WaitTable.outcome(facts)) {
      case MET -> State.DONE;
      case TIMED_OUT -> State.TIMED_OUT;
      default -> State.WAITING;
    };
  }
}
