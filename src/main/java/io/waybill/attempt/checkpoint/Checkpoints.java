package io.waybill.attempt.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.attempt.Attempt;
import io.waybill.attempt.NamedSteps;
import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.SendBackScope;
import io.waybill.attempt.StepTry;
import io.waybill.attempt.body.Bodies;
import io.waybill.attempt.body.BodyOrigin;
import io.waybill.job.Claim;
import io.waybill.job.payload.Content;
import io.waybill.ledger.checkpoints.CheckpointLedger;
import io.waybill.ledger.checkpoints.CheckpointLedger.Checkpoint;
import io.waybill.ledger.checkpoints.CheckpointLedger.Found;
import io.waybill.ledger.checkpoints.CheckpointLedger.Saved;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.runtime.text.Texts;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt's costly steps. Each is answered from the ledger if it can be, and recorded if not.
 */
public final class Checkpoints {
  private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);

  static final String PROPERTY = "CamelWaybillCheckpoints";

  /**
   * The exchange property with the id of the enclosing {@code waybill-checkpoint:} call. Reusing
   * that checkpoint skips the steps inside it, so their requests are counted separately. Otherwise
   * an equal step later in the route would get their ids, and their outputs.
   */
  static final String INSIDE = "CamelWaybillInsideCall";

  /** Does the step's work. */
  public interface Work {
    Value run(Purchase purchase) throws Exception;
  }

  /** Parks a job so that it goes on at the step that it has reached. */
  public interface Parker {
    /** {@code ids} is for {@link #goOnAt}. */
    void stopAt(Exchange exchange, Batched call, byte[] ids) throws Exception;
  }

  /** The step at which the job goes on, and the call that it had begun there. */
  private record Resumed(String nodeId, UUID callId) {}

  private final Attempt attempt;
  private final Claim claim;
  private final CheckpointLedger ledger;
  private final UsedReplies used = new UsedReplies();
  private final Parker parker;
  private final boolean keepSteps;
  private final CallIds ids;
  private @Nullable Resumed resumed;
  private int open;

  private volatile boolean saved;
  private volatile boolean routeSucceeded;

  private Checkpoints(Attempt attempt, CheckpointLedger ledger, Parker parker, boolean keepSteps) {
    this.keepSteps = keepSteps;
    this.parker = parker;
    this.ids = new CallIds(attempt.claim());
    this.attempt = attempt;
    this.claim = attempt.claim();
    this.ledger = ledger;
  }

  /** For the job's own exchange, before its route. */
  public static Checkpoints startAt(
      Exchange exchange,
      Attempt attempt,
      CheckpointLedger ledger,
      Parker parker,
      boolean keepSteps) {
    Checkpoints checkpoints = new Checkpoints(attempt, ledger, parker, keepSteps);
    checkpoints.used.startAt(exchange);
    exchange.setProperty(PROPERTY, checkpoints);
    return checkpoints;
  }

  /** Those of the attempt that {@code exchange} belongs to. */
  public static Checkpoints of(Exchange exchange) {
    return (Checkpoints) Objects.requireNonNull(exchange.getProperty(PROPERTY), PROPERTY);
  }

  /** That step takes the reply to the request that it had stored, whatever it would send now. */
  public void goOnAt(String nodeId, byte[] savedIds) {
    resumed = new Resumed(nodeId, ids.restore(savedIds));
  }

  /** Sets the exchange's body to the step's output for {@code input}, which is JSON or bytes. */
  public void run(Exchange exchange, CostlyStep step, byte[] input, Work work) throws Exception {
    try {
      answer(exchange, step.withId(NamedSteps.current(exchange)), input, work);
    } catch (Exception e) {
      if (routeSucceeded) {
        LOG.warn(
            "queue={} job={} did not wait for its step {}, which failed: {}",
            claim.queue(),
            Texts.oneLine(claim.id()),
            step.label(),
            Texts.rootMessage(e));
      }
      SendBackScope.note(exchange, e);
      throw e;
    }
  }

  private void answer(Exchange exchange, CostlyStep step, byte[] input, Work work)
      throws Exception {
    Resumed at = resumed;
    if (at != null && at.nodeId().equals(exchange.getExchangeExtension().getHistoryNodeId())) {
      answer(exchange, step, at.callId(), work);
      return;
    }
    CallIds.Taken taken = ids.take(inside(exchange), step.identity(), input);
    try {
      answer(exchange, step, taken.id(), work);
    } catch (Exception | Error e) {
      // So that its next try is the same call.
      ids.giveBack(taken);
      throw e;
    }
  }

  private void answer(Exchange exchange, CostlyStep step, UUID callId, Work work) throws Exception {
    try {
      Value value = output(step, callId, work);
      if (step.kept() && step.isModel()) {
        used.add(exchange, callId);
      }
      exchange.getMessage().setBody(Bodies.read(value));
      BodyOrigin.answeredBy(exchange, step.isModel() ? step.label() : null);
    } catch (Batched call) {
      parker.stopAt(exchange, call, ids.save(callId));
    }
  }

  /** The output of the call with that id, from the ledger or else from {@code work}. */
  public Value output(CostlyStep step, UUID callId, Work work) throws Exception {
    begin();
    try {
      attempt.replies().throwIfGoingBack();
      Found found = step.kept() && claim.rerun() ? reuse(callId) : null;
      Value value = found == null || found.replyTo() != null ? null : found.value();
      if (value == null) {
        value = buy(new Purchase(attempt, ledger, step, callId, found, keepSteps), work);
      } else if (attempt.span().isRecording()) {
        traceReuse(step, callId);
      }
      // With no memory for the reply, it has been saved, and the next attempt will use it.
      attempt.replies().throwIfGoingBack();
      return value;
    } finally {
      finish();
    }
  }

  /**
   * For a function, which keeps its record among the job's checkpoints. {@link #anySaved} is then
   * true.
   */
  public CheckpointLedger lendLedger() {
    saved = true;
    return ledger;
  }

  /** The id of something that a function has named. Each {@code count} gives another. */
  public static UUID idOf(Claim claim, String name, int count) {
    return CallIds.id(claim, Content.digest(("function " + name).getBytes(UTF_8)), count);
  }

  /** For {@link #goOnAt} a function, whose calls are known by their names. */
  public byte[] savedIds() {
    return ids.save(new UUID(0, 0));
  }

  /**
   * Runs {@code use} with an id for something that is no checkpoint, made as a call's is: the same
   * at every attempt, and at the next try if it fails or Camel redelivers a step around it. It may
   * be asked for after the attempt has ended.
   */
  public void withStableId(Exchange exchange, String identity, byte[] input, Consumer<UUID> use) {
    CallIds.Taken taken = ids.take(inside(exchange), identity, input);
    AtomicBoolean held = new AtomicBoolean(true);
    Runnable giveBack =
        () -> {
          // Only once, since an equal request may have taken the count since.
          if (held.getAndSet(false)) {
            ids.giveBack(taken);
          }
        };
    StepTry.onRedelivery(exchange, giveBack);
    try {
      use.accept(taken.id());
    } catch (RuntimeException e) {
      giveBack.run();
      throw e;
    }
  }

  /** Whether this attempt may have saved any. */
  public boolean anySaved() {
    return saved;
  }

  /**
   * From now on, failures are logged. Such a step runs on a thread that a bean has left behind, so
   * nothing else would report it.
   */
  public void routeSucceeded() {
    routeSucceeded = true;
  }

  /** Lets the steps of a closed attempt's other branches finish, since they are being paid for. */
  public synchronized void awaitOpenSteps() throws InterruptedException {
    while (open > 0) {
      wait();
    }
  }

  /** Awaits the open steps, and drops the replies that the route has rejected. */
  public void failed(Throwable thrown) throws InterruptedException {
    awaitOpenSteps();
    List<UUID> rejected = used.rejected(thrown);
    if (!rejected.isEmpty()) {
      ledger.reject(claim, rejected);
    }
  }

  private @Nullable Found reuse(UUID callId) throws Exception {
    try (ReplyRoom room = new ReplyRoom(attempt.replies(), "reply")) {
      Found found =
          room.read(
                  ReplyRoom.FIRST_READ,
                  most -> ledger.reuse(claim, callId, most),
                  answer -> answer.filter(each -> each.value() == null).map(Found::size).orElse(0L))
              .orElse(null);
      if (Found.BATCHED.equals(found)) {
        throw new Batched(callId, null);
      } else if (found != null
          && found.size() > ReplyRoom.FIRST_READ
          && found.value() != null
          && found.value().isJson()) {
        room.growToParse(found.value().bytes());
      }
      return found;
    }
  }

  /** With none of a call's attributes, so that nothing counts its tokens twice. */
  private void traceReuse(CostlyStep step, UUID callId) {
    // Past its scheme, an endpoint that toD has made may hold the job's data.
    String name = step.label().replaceFirst("(?s)^([\\w+.-]+):.*", "$1");
    attempt.span().inner("reuse " + name).with("waybill.call.id", callId.toString()).close();
  }

  private Value buy(Purchase purchase, Work work) throws Exception {
    saved = true;
    Value value = work.run(purchase);
    Checkpoint unsaved = purchase.handOver(purchase.step().label(), value);
    if (unsaved != null && attempt.clock().await(ledger.save(unsaved)) == Saved.LATE) {
      // The job was cancelled, or another worker has it and would pay for the next steps too.
      attempt.close();
    }
    return value;
  }

  private synchronized void begin() {
    if (attempt.isOver()) {
      attempt.scope().throwIfSentBack();
      throw new CancellationException("the attempt had ended before this step began");
    }
    open++;
  }

  private synchronized void finish() {
    open--;
    notifyAll();
  }

  private static @Nullable UUID inside(Exchange exchange) {
    return exchange.getProperty(INSIDE) instanceof UUID call ? call : null;
  }
}
