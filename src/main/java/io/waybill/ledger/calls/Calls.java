package io.waybill.ledger.calls;

import io.waybill.job.Claim;
import io.waybill.job.Pace;
import io.waybill.job.Wait;
import io.waybill.job.worker.Rate;
import io.waybill.ledger.checkpoints.CheckpointLedger.Checkpoint;
import io.waybill.ledger.checkpoints.StoredCheckpoints;
import io.waybill.ledger.db.GroupCommit;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** One worker's calls to one target: the right to start each, and the record of how it ended. */
public final class Calls {
  /** For a status or a count of tokens that no reply gave. */
  public static final int UNKNOWN = -1;

  private static final Sql BEGIN = Sql.of(Calls.class, "begin-calls");
  private static final Sql END = Sql.of(Calls.class, "end-calls");
  private static final Sql STATUS = Sql.of(Calls.class, "target-status");
  private static final Sql EVIDENCE = Sql.of(Calls.class, "evidence");
  private static final Sql BLAME = Sql.of(Calls.class, "blame");
  private static final AtomicLong NUMBERS = new AtomicLong();

  /** What all workers keep to under one NAME. The gaps are in seconds, and a limit of 0 is none. */
  public record Allowance(
      double requestGap, double tokenGap, long maxConcurrent, BigDecimal budget, Duration probe) {
    public boolean hasRate() {
      return requestGap > 0 || tokenGap > 0;
    }
  }

  /** How a call ended. */
  public enum Outcome {
    OK,
    /** Paid for, and cut off, filtered, refused or off its schema. */
    UNUSABLE,
    /** A 4xx with no meaning of its own. */
    REJECTED,
    FAILED,
    RATE_LIMIT,
    QUOTA,
    KEY,
    /** No connection was made, so nothing was sent. */
    UNREACHABLE,
    /** No reply came, and the call may have been paid for. */
    UNKNOWN,
    /** Its job gave up just as it could start. No record is kept. */
    UNSENT;

    public String word() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  /** The answer to a call that wants to start. */
  public sealed interface Answer {
    /** It is on record. */
    record Go() implements Answer {}

    /** It must ask again, though calls behind it may start. */
    record Later() implements Answer {}

    /** Its job was cancelled, or its claim has lapsed. */
    record Fenced() implements Answer {}

    /** It may try a paused model, but with a probe in its place. */
    record Probe() implements Answer {}

    /** It is for a batch, and its deadline has passed. */
    record Direct() implements Answer {}

    /** It is for a batch, and a budget must first learn from direct calls what it costs. */
    record Guess() implements Answer {}

    record MustWait(Wait.Kind kind, String key) implements Answer {}
  }

  /**
   * What a call's job has been through.
   *
   * @param overdue it has waited for the whole of {@code waybill.patience}
   */
  public record Past(boolean waited, boolean refused, boolean overdue) {
    public static final Past NONE = new Past(false, false, false);
  }

  /**
   * What a call is expected to take.
   *
   * @param cost null for a model with no prices
   * @param step names, within its queue, the step whose earlier replies correct that
   */
  public record Estimate(long tokens, @Nullable BigDecimal cost, String step) {}

  /** How long a call may wait for a batch, and the share of the price that this takes off. */
  public record Batching(Duration longest, BigDecimal discount) {}

  /** The step that makes a call, and the id of its checkpoint. A fallback's call has another. */
  public record Step(String name, UUID callId) {}

  /**
   * One request. A probe has no claim and no step, and stands under the queue whose job was
   * refused.
   */
  public record Call(
      long number,
      String queue,
      @Nullable Claim claim,
      UUID id,
      Estimate estimate,
      Past past,
      @Nullable Batching batching,
      @Nullable Step step) {
    public Call(
        String queue,
        @Nullable Claim claim,
        UUID id,
        Estimate estimate,
        Past past,
        @Nullable Step step) {
      this(NUMBERS.incrementAndGet(), queue, claim, id, estimate, past, null, step);
    }

    public Call(Claim claim, UUID id, Estimate estimate, Batching batching, Step step) {
      this(
          NUMBERS.incrementAndGet(), claim.queue(), claim, id, estimate, Past.NONE, batching, step);
    }

    private long ofClaim(ToLongFunction<Claim> number) {
      return claim == null ? 0 : number.applyAsLong(claim);
    }
  }

  /** The tokens of a call; {@code charged} is what the server counts against its limit. */
  public record Bill(long input, long output, long charged, @Nullable BigDecimal cost) {
    public static final Bill NONE = new Bill(0, 0, 0, null);
  }

  /** What a reply's head said. The limits are per minute, and 0 if it stated none. */
  public record Head(
      int status, @Nullable String requestId, double requestLimit, double tokenLimit) {
    public static final Head NONE = new Head(UNKNOWN, null, 0, 0);
  }

  /**
   * How a call ended.
   *
   * @param through it shows that calls get through
   * @param counts if not, whether it counts against the target
   */
  public record Ending(
      Call call,
      Outcome outcome,
      boolean through,
      boolean counts,
      Head head,
      Duration latency,
      @Nullable String detail,
      Bill bill,
      @Nullable Checkpoint checkpoint) {}

  /**
   * How things stand for the target.
   *
   * @param pause the ledger's word for a pause that sends jobs back, if there is one
   * @param readyMillis until the pace lets another call go
   * @param throughAt when the latest call that got through had started, in microseconds
   * @param countedForAll whether the pace's counted rate holds whichever lanes call
   * @see Evidence.Lanes
   */
  public record Status(
      @Nullable String pause,
      @Nullable String reason,
      long readyMillis,
      long throughAt,
      long slowMillis,
      boolean countedForAll,
      int answeredCalls,
      long answeredToLimited,
      Pace pace) {
    public static final Status UNKNOWN = new Status(null, null, 0, 0, 0, true, 0, 0, Pace.UNKNOWN);
  }

  /** An answer for each of the first few calls; the others must ask again. */
  public record Begun(List<Answer> answers, Status status) {}

  private final Ledger ledger;
  private final long worker;
  private final Target target;
  private final Allowance allowance;
  private final GroupCommit<Ending, Long> endings;
  private volatile double learnedTokenGap;

  public Calls(Ledger ledger, long worker, Target target, Allowance allowance) {
    this.ledger = ledger;
    this.worker = worker;
    this.target = target;
    this.allowance = allowance;
    this.endings =
        new GroupCommit<>(
            ledger,
            this::endAll,
            each -> each.checkpoint() == null ? 0 : each.checkpoint().value().bytes().length);
  }

  /** Puts on record those of {@code calls} that may start now, at the set and the learned gaps. */
  public Begun begin(List<Call> calls, Pace pace, boolean ramps, boolean priced) {
    learnedTokenGap = pace.tokenGap();
    Parameters parameters =
        common()
            .with("requestGap", allowance.requestGap())
            .with("learnedRequestGap", pace.requestGap())
            .with("rampGap", ramps ? pace.rampGap() : 0.0)
            .with("firstCalls", (long) Pace.FIRST_CALLS)
            .with("priced", priced)
            .with("slack", Rate.SLACK_SECONDS)
            .with("maxConcurrent", allowance.maxConcurrent())
            .with("budget", allowance.budget())
            .with("probeGap", allowance.probe().toMillis() / 1000.0)
            .numbers("numbers", calls, Call::number)
            .texts("queues", calls, Call::queue)
            .texts("ids", calls, call -> call.claim() == null ? null : call.claim().id())
            .numbers("seqs", calls, call -> call.ofClaim(Claim::seq))
            .numbers("claims", calls, call -> call.ofClaim(Claim::token))
            .numbers("attempts", calls, call -> call.ofClaim(Claim::attempt))
            .texts("callIds", calls, call -> call.id().toString())
            .numbers("tokens", calls, call -> call.estimate().tokens())
            .texts("costs", calls, call -> amount(call.estimate().cost()))
            .texts("steps", calls, call -> call.estimate().step())
            .texts("stepNames", calls, call -> call.step() == null ? null : call.step().name())
            .texts(
                "stepCalls",
                calls,
                call -> call.step() == null ? null : call.step().callId().toString())
            .flags("waited", calls, call -> call.past().waited())
            .flags("refused", calls, call -> call.past().refused())
            .flags("overdue", calls, call -> call.past().overdue())
            .numbers(
                "batchMillis",
                calls,
                call -> call.batching() == null ? 0 : call.batching().longest().toMillis())
            .texts(
                "discounts",
                calls,
                call -> call.batching() == null ? null : amount(call.batching().discount()));
    List<Row> rows = ledger.runUntilHeld(BEGIN, parameters);
    return new Begun(
        rows.stream().filter(row -> row.has("answer")).map(Calls::answer).toList(),
        rows.get(0).as(Status.class));
  }

  public Status status() {
    return ledger.runUntilHeld(STATUS, common()).get(0).as(Status.class);
  }

  /** Gives the time at which the ledger took the ending, however long the database was away. */
  public CompletableFuture<Long> end(Ending ending) {
    Ending bare =
        new Ending(
            ending.call(),
            ending.outcome(),
            ending.through(),
            ending.counts(),
            ending.head(),
            ending.latency(),
            ending.detail(),
            ending.bill(),
            null);
    // A call that stayed open, because its reply cannot be stored, would keep its place for ever.
    return endings.add(ending).exceptionallyCompose(refused -> endings.add(bare));
  }

  /** Takes back a call that could start only after its job had given up. */
  public void takeBack(Call call) {
    Bill none = new Bill(0, 0, 0, BigDecimal.ZERO);
    var unused =
        end(
            new Ending(
                call, Outcome.UNSENT, false, false, Head.NONE, Duration.ZERO, null, none, null));
  }

  /**
   * For a call that has failed.
   *
   * @param limited whether by a 429, for which the lanes that get through are counted
   * @param changed whether its job last waited for another call, whose failures then count too
   */
  public Evidence evidence(Call call, boolean limited, boolean changed) {
    Parameters failed =
        common()
            .with("number", call.number())
            .with("seq", call.ofClaim(Claim::seq))
            .with("limited", limited)
            .with("changed", changed);
    return ledger.runUntilHeld(EVIDENCE, failed).get(0).as(Evidence.class);
  }

  /** Notes that the call's refusal is its job's own. */
  public void blame(Call call) {
    ledger.runUntilHeld(BLAME, common().with("number", call.number()));
  }

  private List<Long> endAll(List<Ending> all) {
    List<Ending> kept = all.stream().filter(each -> each.checkpoint() != null).toList();
    Head stated =
        all.stream()
            .map(Ending::head)
            .filter(head -> head.requestLimit() + head.tokenLimit() > 0)
            .findAny()
            .orElse(Head.NONE);
    Parameters parameters =
        StoredCheckpoints.columns(
                common(),
                kept.stream().map(each -> Objects.requireNonNull(each.checkpoint())).toList())
            .numbers("bought", kept, each -> each.call().number())
            .numbers("numbers", all, each -> each.call().number())
            .texts("outcomes", all, each -> each.outcome().word())
            .flags("through", all, Ending::through)
            .flags("counts", all, Ending::counts)
            .numbers("statuses", all, each -> each.head().status())
            .numbers("latencies", all, each -> each.latency().toMillis())
            .texts("requestIds", all, each -> each.head().requestId())
            .texts("details", all, Ending::detail)
            .numbers("inputs", all, each -> each.bill().input())
            .numbers("outputs", all, each -> each.bill().output())
            .numbers("charged", all, each -> each.bill().charged())
            .texts("costs", all, each -> amount(each.bill().cost()))
            .with("inARow", Evidence.IN_A_ROW)
            .with("statedRequests", stated.requestLimit() / 60)
            .with("statedTokens", stated.tokenLimit() / 60);
    return Collections.nCopies(all.size(), ledger.run(END, parameters).get(0).number("at"));
  }

  private Parameters common() {
    return target
        .parameters(worker)
        .with("tokenGap", allowance.tokenGap())
        .with("learnedTokenGap", learnedTokenGap);
  }

  private static @Nullable String amount(@Nullable BigDecimal cost) {
    return cost == null ? null : cost.toPlainString();
  }

  private static Answer answer(Row row) {
    return switch (row.text("answer")) {
      case "go" -> new Answer.Go();
      case "later" -> new Answer.Later();
      case "fenced" -> new Answer.Fenced();
      case "direct" -> new Answer.Direct();
      case "guess" -> new Answer.Guess();
      case "probe" -> new Answer.Probe();
      default -> new Answer.MustWait(Wait.Kind.of(row.text("answer")), row.text("awaited"));
    };
  }
}
