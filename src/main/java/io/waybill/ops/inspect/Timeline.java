package io.waybill.ops.inspect;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.waybill.ledger.reports.Histories;
import io.waybill.ledger.reports.Histories.Fact;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A job's history in words. A hand-off with no receipt is shown as that, and never guessed at. */
public final class Timeline {
  private static final String NO_RECEIPT = "no receipt";
  private static final Set<String> ENDS_A_WAIT = Set.of("started", "replayed");

  /**
   * One line of the history.
   *
   * @param lane who acted or answered: {@code publisher}, {@code broker}, {@code worker} or {@code
   *     ledger}
   * @param mode how a hand-off is acknowledged; null for anything else
   * @param text the fact as a sentence, without its time, channel and tag
   * @param note what that ends with in brackets, if anything
   */
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Entry(
      @JsonUnwrapped Fact fact,
      String lane,
      @Nullable String mode,
      String text,
      @Nullable String note) {
    /** Whether this is a receipt in {@code direction} with that outcome. */
    public boolean is(String direction, String observed) {
      return fact.kind().equals(direction) && observed.equals(fact.observed());
    }
  }

  private Timeline() {}

  static List<Entry> of(Histories.Job job, List<Fact> recorded) {
    List<Fact> facts = new ArrayList<>(recorded);
    if (job.summary().prunedAt() == null) {
      if (facts.stream().noneMatch(fact -> fact.kind().equals("omitted"))) {
        addMissingPublishes(facts, job.dispatches());
      }
      addMissingAck(facts);
    }
    List<Entry> entries = new ArrayList<>();
    boolean hasParked = false;
    for (Fact fact : facts) {
      entries.add(new Entry(fact, lane(fact), mode(fact), text(fact, hasParked), note(fact)));
      hasParked = fact.kind().equals("parked") || (hasParked && !ENDS_A_WAIT.contains(fact.kind()));
    }
    return entries;
  }

  private static void addMissingPublishes(List<Fact> facts, int dispatches) {
    Set<Integer> known = new HashSet<>();
    facts.stream()
        .filter(fact -> fact.kind().equals("publish"))
        .map(Fact::dispatch)
        .filter(Objects::nonNull)
        .forEach(known::add);
    for (int first = 1; first <= dispatches; first++) {
      int last = first;
      if (!known.contains(first)) {
        while (last < dispatches && !known.contains(last + 1)) {
          last++;
        }
        String more = last == first ? null : "nor for any up to dispatch " + last;
        facts.add(
            placeOf(first, facts),
            new Fact(
                null,
                "publish",
                null,
                first,
                null,
                null,
                null,
                "confirm",
                NO_RECEIPT,
                null,
                more,
                null));
      }
      first = last;
    }
  }

  /** Before the first thing that this dispatch, or a later one, is known to have led to. */
  private static int placeOf(int dispatch, List<Fact> facts) {
    if (dispatch == 1) {
      return 1;
    }
    return facts.stream()
        .filter(fact -> fact.dispatch() != null && fact.dispatch() >= dispatch)
        .findFirst()
        .map(
            later ->
                facts.stream().filter(fact -> sameHandOff(fact, later)).findFirst().orElse(later))
        .map(facts::indexOf)
        .orElse(facts.size());
  }

  private static void addMissingAck(List<Fact> facts) {
    int done = facts.stream().map(Fact::kind).toList().indexOf("done");
    Fact attempt =
        facts.stream()
            .filter(fact -> fact.kind().equals("started"))
            .reduce((earlier, later) -> later)
            .orElse(null);
    if (done >= 0
        && attempt != null
        && facts.stream()
            .noneMatch(fact -> fact.kind().equals("delivery") && sameHandOff(fact, attempt))) {
      facts.add(
          done + 1,
          new Fact(
              null,
              "delivery",
              null,
              null,
              attempt.channel(),
              attempt.tag(),
              null,
              "ack",
              NO_RECEIPT,
              null,
              null,
              null));
    }
  }

  private static boolean sameHandOff(Fact one, Fact other) {
    return one.channel() != null
        && one.channel().equals(other.channel())
        && Objects.equals(one.tag(), other.tag());
  }

  private static String lane(Fact fact) {
    return switch (fact.kind()) {
      case "publish" ->
          Set.of("unknown", NO_RECEIPT).contains(String.valueOf(fact.observed()))
              ? "publisher"
              : "broker";
      case "started", "delivery", "letter" -> "worker";
      default -> "ledger";
    };
  }

  private static @Nullable String mode(Fact fact) {
    return switch (fact.kind()) {
      case "publish" -> "mandatory, confirmed";
      case "delivery", "letter" -> "manual, individual";
      default -> null;
    };
  }

  private static String text(Fact fact, boolean hasParked) {
    String attempt = "attempt " + fact.attempt();
    String what =
        switch (fact.kind()) {
          case "adopted" -> "adopted from a plain AMQP publisher";
          case "publish" -> "dispatch " + fact.dispatch() + ": " + fact.observed();
          case "delivery", "letter" -> settlement(fact);
          case "started" -> attempt + (hasParked ? " went on" : " started");
          case "failed", "postponed", "interrupted", "released", "parked" ->
              attempt + " " + fact.kind();
          case "skipped" -> "a tick was skipped, since this job was unfinished";
          case "reused" -> attempt + " reused recorded work";
          case "rejected" -> attempt + " dropped the replies that its route rejected";
          case "done" -> attempt + " done, and its result committed";
          case "dead" -> attempt + " failed, and the job is dead";
          default -> fact.kind();
        };
    return what
        + (fact.actor() == null ? "" : " by " + fact.actor())
        + (note(fact) == null ? "" : " (" + note(fact) + ")");
  }

  /** The broker's word for any nack is "rejected", which reads as if someone had said no. */
  private static @Nullable String note(Fact fact) {
    if (fact.kind().equals("letter") && "rejected".equals(fact.detail())) {
      return "the message that was nacked";
    }
    return fact.value() == null ? fact.detail() : fact.detail() + " = " + fact.value();
  }

  private static String settlement(Fact fact) {
    String observed = String.valueOf(fact.observed());
    return (fact.kind().equals("letter")
            ? "dead letter"
            : Objects.equals(fact.redelivered(), true) ? "redelivery" : "delivery")
        + (fact.dispatch() == null ? "" : " of dispatch " + fact.dispatch())
        + ": "
        + (observed.equals(fact.required() + " sent") ? "" : fact.required() + " required, ")
        + observed;
  }
}
