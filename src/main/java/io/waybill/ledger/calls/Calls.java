package io.waybill.ledger.calls;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.waybill.job.BudgetKey;
import io.waybill.job.Claim;
import io.waybill.job.Pace;
import io.waybill.job.worker.Rate;
import io.waybill.ledger.checkpoints.CheckpointLedger.Checkpoint;
import io.waybill.ledger.checkpoints.StoredCheckpoints;
import io.waybill.ledger.db.GroupCommit;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.runtime.text.Json;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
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
  private static final Sql REFUSALS = Sql.of(Calls.class, "refusals");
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
    /** Its job gave up just as its turn came. No record is kept. */
    UNSENT
  }

  /** The answer to a call that wants to start. */
  public enum Turn {
    GO,
    /** Its job was cancelled, or its claim has lapsed. */
    FENCED,
    /** It is a probe, and another has just gone out. */
    NEEDLESS,
    /** Its budget is taken by the estimates of calls in flight, which may yet leave room. */
    HELD,
    /** Its job must wait for its budget. */
    OVER
  }

  /** {@code budget} is there for {@link Turn#HELD} and {@link Turn#OVER}. */
  public record Answer(Turn turn, @Nullable BudgetKey budget) {
    static Answer of(String word) {
      if (word.startsWith("?")) {
        return new Answer(Turn.HELD, new BudgetKey(word.substring(1)));
      }
      return BudgetKey.isOne(word)
          ? new Answer(Turn.OVER, new BudgetKey(word))
          : new Answer(Turn.valueOf(word.toUpperCase(Locale.ROOT)), null);
    }
  }

  /** What a call is expected to take. The cost is null for a model with no prices. */
  public record Estimate(long tokens, @Nullable BigDecimal cost) {}

  /** One request. A probe has no claim, and stands under the queue whose job was refused. */
  public record Call(long number, String queue, @Nullable Claim claim, UUID id, Estimate estimate) {
    public Call(String queue, @Nullable Claim claim, UUID id, Estimate estimate) {
      this(NUMBERS.incrementAndGet(), queue, claim, id, estimate);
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

  /** How a call ended. {@code through} if it shows that calls get through. */
  public record Ending(
      Call call,
      Outcome outcome,
      boolean through,
      Head head,
      Duration latency,
      @Nullable String detail,
      Bill bill,
      @Nullable Checkpoint checkpoint) {}

  /**
   * How things stand for the target.
   *
   * @param pause the ledger's word for it
   * @param path where probes go, and with {@code queue} under what they are recorded
   * @param untilMillis until a rate limit ends, or a probe may start
   * @param trialDue whether a waiting job may try in spite of the pause
   * @param turnMillis until the pace lets another call go
   * @param throughAt when the latest call that got through had started, in microseconds
   */
  public record Standing(
      @Nullable String pause,
      @Nullable String reason,
      String path,
      String queue,
      long pausedMillis,
      long untilMillis,
      boolean trialDue,
      long turnMillis,
      long throughAt,
      long slowMillis,
      Pace pace) {
    public static final Standing UNKNOWN =
        new Standing(null, null, "", "", 0, 0, false, 0, 0, 0, Pace.UNKNOWN);

    /** A short rate limit is sat out in the step, and is no such pause. */
    public boolean isPaused() {
      return pause != null && !pause.equals("rate limit");
    }

    /** Whether the pause is one that a probe could end. */
    public boolean isRefusing() {
      return isPaused() && !"budget".equals(pause) && !"unset".equals(pause);
    }
  }

  /** An answer for each of the first few calls; the others must ask again. */
  public record Begun(List<Answer> answers, Standing standing) {}

  /**
   * What came of a call earlier.
   *
   * @param singledOut it was refused, and others have got through since
   * @param despiteProbes it is singled out, always in the same way, and on a model that rejected
   *     the probes until a job ended its pause
   * @param blamedMillis since a refusal was first found to be its own, if one was
   */
  public record Refusals(boolean singledOut, boolean despiteProbes, @Nullable Long blamedMillis) {}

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
            .texts("costs", calls, call -> amount(call.estimate().cost()));
    Row row = ask(BEGIN, parameters).get(0);
    return new Begun(answers(row.text("answers")), row.as(Standing.class));
  }

  /** Gives the time at which the ledger took the ending, however long the database was away. */
  public CompletableFuture<Long> end(Ending ending) {
    Ending bare =
        new Ending(
            ending.call(),
            ending.outcome(),
            ending.through(),
            ending.head(),
            ending.latency(),
            ending.detail(),
            ending.bill(),
            null);
    // A call that stayed open, because its reply cannot be stored, would keep its place for ever.
    return endings.add(ending).exceptionallyCompose(refused -> endings.add(bare));
  }

  /** Takes back a call that got its turn after its job had given up. */
  public void takeBack(Call call) {
    Bill none = new Bill(0, 0, 0, BigDecimal.ZERO);
    var unused =
        end(new Ending(call, Outcome.UNSENT, false, Head.NONE, Duration.ZERO, null, none, null));
  }

  public Refusals refusals(Call call) {
    Claim claim = Objects.requireNonNull(call.claim());
    Parameters same =
        common()
            .with("number", call.number())
            .with("queue", claim.queue())
            .with("id", claim.id())
            .with("attempt", claim.attempt())
            .with("callId", call.id().toString());
    return ask(REFUSALS, same).get(0).as(Refusals.class);
  }

  /** Notes that the call's refusal is its job's own. */
  public void blame(Call call) {
    ask(BLAME, common().with("number", call.number()));
  }

  /** Waits out an outage, so the statement must be safe to repeat. */
  private List<Row> ask(Sql sql, Parameters parameters) {
    return ledger.untilHeld(() -> ledger.run(sql, parameters), Ledger.FOR_EVER);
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
            .texts(
                "outcomes",
                all,
                each -> each.outcome().name().toLowerCase(Locale.ROOT).replace('_', ' '))
            .flags("through", all, Ending::through)
            .numbers("statuses", all, each -> each.head().status())
            .numbers("latencies", all, each -> each.latency().toMillis())
            .texts("requestIds", all, each -> each.head().requestId())
            .texts("details", all, Ending::detail)
            .numbers("inputs", all, each -> each.bill().input())
            .numbers("outputs", all, each -> each.bill().output())
            .numbers("charged", all, each -> each.bill().charged())
            .texts("costs", all, each -> amount(each.bill().cost()))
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

  private static List<Answer> answers(String json) {
    try {
      return Arrays.stream(Json.MAPPER.readValue(json, String[].class)).map(Answer::of).toList();
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }
}
