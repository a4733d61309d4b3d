package io.waybill.ledger.models;

import io.waybill.job.Rate;
import io.waybill.ledger.db.GroupCommit;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.jobs.Claim;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** One worker's calls to one model: the right to start each, and the record of how it ended. */
public final class Calls {
  /** For a status or a count of tokens that no reply gave. */
  public static final int UNKNOWN = -1;

  /** A shorter rate limit is sat out in the step, and is not worth telling anyone of. */
  public static final Duration LONG_RATE_LIMIT = Duration.ofMinutes(2);

  private static final Sql BEGIN = Sql.of(Calls.class, "begin-calls");
  private static final Sql END = Sql.of(Calls.class, "end-calls");
  private static final Sql UNSET = Sql.of(Calls.class, "model-unset");
  private static final Sql SHORTEN = Sql.of(Calls.class, "shorten-hold");
  private static final Sql SINGLED_OUT = Sql.of(Calls.class, "singled-out");
  private static final Sql LATELY_DOWN = Sql.of(Calls.class, "lately-down");
  private static final AtomicLong NUMBERS = new AtomicLong();

  /** What all workers keep to. The gaps are in seconds, and a limit of zero is none. */
  public record Allowance(
      double requestGap, double tokenGap, long maxConcurrent, BigDecimal budget, Duration probe) {}

  /** Why no worker calls a model. */
  public enum Hold {
    RATE_LIMIT,
    QUOTA,
    KEY,
    DOWN,
    BUDGET,
    UNSET
  }

  /** How a call ended. */
  public enum Outcome {
    OK,
    /** Paid for, and cut off, filtered, refused or off its schema. */
    UNUSABLE,
    /** The request can never succeed. */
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
    /** Go, to find out whether a pause is over. */
    PROBE,
    /** Its job was cancelled, or its claim has lapsed. */
    FENCED
  }

  /** A call with its estimates. The cost is null for a model with no prices. */
  public record Call(
      long number, Claim claim, String model, long tokens, @Nullable BigDecimal cost) {
    public Call(Claim claim, String model, long tokens, @Nullable BigDecimal cost) {
      this(NUMBERS.incrementAndGet(), claim, model, tokens, cost);
    }
  }

  /** The tokens of a call; {@code charged} is what the server counts against its limit. */
  public record Bill(long input, long output, long charged, @Nullable BigDecimal cost) {}

  /** How a call ended, and the hold that it asks for, if any. */
  public record Ending(
      Call call,
      Outcome outcome,
      int status,
      Duration latency,
      @Nullable String requestId,
      @Nullable String detail,
      Bill bill,
      @Nullable Hold hold,
      Duration holdFor) {}

  /** A turn for each call that got one, and the time until the hold or the pace lets another go. */
  public record Standing(
      List<Optional<Turn>> turns, @Nullable Hold hold, String reason, Duration untilNext) {}

  private final Ledger ledger;
  private final long worker;
  private final String name;
  private final Allowance allowance;
  private final GroupCommit<Ending, Boolean> endings;

  public Calls(Ledger ledger, long worker, String name, Allowance allowance) {
    this.ledger = ledger;
    this.worker = worker;
    this.name = name;
    this.allowance = allowance;
    this.endings = new GroupCommit<>(ledger, this::endAll);
  }

  /** Puts on record those of {@code calls} that may start now. */
  public Standing begin(List<Call> calls) throws Exception {
    Parameters parameters =
        common()
            .with("requestGap", allowance.requestGap())
            .with("slack", Rate.SLACK_SECONDS)
            .with("maxConcurrent", allowance.maxConcurrent())
            .with("budget", allowance.budget())
            .numbers("numbers", calls, Call::number)
            .texts("queues", calls, call -> call.claim().queue())
            .texts("ids", calls, call -> call.claim().id())
            .numbers("claims", calls, call -> call.claim().token())
            .numbers("attempts", calls, call -> call.claim().attempt())
            .texts("models", calls, Call::model)
            .numbers("tokens", calls, Call::tokens)
            .texts("costs", calls, call -> amount(call.cost()));
    List<Row> rows = ask(BEGIN, parameters);
    Row last = rows.get(rows.size() - 1);
    return new Standing(
        Row.byInput(calls.size(), rows.subList(0, rows.size() - 1)).stream()
            .map(turn -> turn.map(row -> Turn.valueOf(constant(row.text("answer")))))
            .toList(),
        last.has("answer") ? Hold.valueOf(constant(last.text("answer"))) : null,
        last.has("answer") ? last.text("reason") : "",
        Duration.ofMillis(last.number("wait_millis")));
  }

  /** Completes when the ledger holds the ending, however long the database is away. */
  public CompletableFuture<Boolean> end(Ending ending) {
    return endings.add(ending);
  }

  /** Takes back a call that got its turn after its job had given up. */
  public void takeBack(Call call) {
    Bill none = new Bill(0, 0, 0, BigDecimal.ZERO);
    Duration zero = Duration.ZERO;
    var unused = end(new Ending(call, Outcome.UNSENT, UNKNOWN, zero, null, null, none, null, zero));
  }

  /** Whether the job was forbidden before, and the key has worked for another call since. */
  public boolean isSingledOut(Claim claim) throws Exception {
    Parameters job = common().with("queue", claim.queue()).with("id", claim.id());
    return !ask(SINGLED_OUT, job).isEmpty();
  }

  /** Whether the model counts as down, and has been paused for less than {@code age}. */
  public boolean isLatelyDown(Duration age) throws Exception {
    return !ask(LATELY_DOWN, common().with("ageMillis", age.toMillis())).isEmpty();
  }

  /** Lets a call go now, if a hold is older than {@code age} and has long to run. */
  public boolean shortenHold(Duration age) throws Exception {
    Parameters hold =
        common().with("ageMillis", age.toMillis()).with("longMillis", LONG_RATE_LIMIT.toMillis());
    return !ask(SHORTEN, hold).isEmpty();
  }

  /** Lets {@code status} say which setting is missing. */
  public void reportUnset(String queue, String reason) {
    ledger.query(UNSET, common().with("queue", queue).with("reason", reason));
  }

  /** Waits out an outage, so the statement must be safe to repeat. */
  private List<Row> ask(Sql sql, Parameters parameters) throws Exception {
    return ledger.untilHeld(() -> ledger.query(sql, parameters), Ledger.FOR_EVER);
  }

  private List<Boolean> endAll(List<Ending> all) {
    ledger.query(
        END,
        common()
            .numbers("numbers", all, each -> each.call().number())
            .texts("outcomes", all, each -> word(each.outcome()))
            .numbers("statuses", all, Ending::status)
            .numbers("latencies", all, each -> each.latency().toMillis())
            .texts("requestIds", all, Ending::requestId)
            .texts("details", all, Ending::detail)
            .numbers("inputs", all, each -> each.bill().input())
            .numbers("outputs", all, each -> each.bill().output())
            .numbers("charged", all, each -> each.bill().charged())
            .texts("costs", all, each -> amount(each.bill().cost()))
            .texts("holds", all, each -> each.hold() == null ? null : word(each.hold()))
            .numbers("holdMillis", all, each -> each.holdFor().toMillis()));
    return Collections.nCopies(all.size(), true);
  }

  private Parameters common() {
    return new Parameters()
        .with("name", name)
        .with("worker", worker)
        .with("tokenGap", allowance.tokenGap())
        .with("probeGap", allowance.probe().toMillis() / 1000.0);
  }

  private static @Nullable String amount(@Nullable BigDecimal cost) {
    return cost == null ? null : cost.toPlainString();
  }

  private static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }

  private static String constant(String word) {
    return word.toUpperCase(Locale.ROOT).replace(' ', '_');
  }
}
