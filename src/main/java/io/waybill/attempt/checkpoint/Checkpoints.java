package io.waybill.attempt.checkpoint;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.attempt.Attempt;
import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.SendBackScope;
import io.waybill.attempt.StepTry;
import io.waybill.attempt.body.Bodies;
import io.waybill.attempt.body.BodyOrigin;
import io.waybill.job.Claim;
import io.waybill.job.payload.Content;
import io.waybill.job.payload.Footprint;
import io.waybill.ledger.checkpoints.CheckpointLedger;
import io.waybill.ledger.checkpoints.CheckpointLedger.Checkpoint;
import io.waybill.ledger.checkpoints.CheckpointLedger.Found;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.runtime.text.Texts;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt's costly steps. Each is answered from the ledger if it can be, and recorded if not.
 * Equal requests are interchangeable, so they are told apart only by their count, and no branch or
 * loop needs a position.
 */
public final class Checkpoints {
  private static final Logger LOG = LoggerFactory.getLogger(Checkpoints.class);

  static final String PROPERTY = "CamelWaybillCheckpoints";

  /** A smaller value is read at once, with no room made for it. */
  private static final int SMALL_BYTES = 16 * 1024;

  /**
   * The exchange property with the id of the call that a step runs inside. A reused step skips
   * those inside it, so they are counted apart: else an equal step further on would take their
   * outputs.
   */
  static final String INSIDE = "CamelWaybillInsideCall";

  /**
   * A costly step.
   *
   * @param label what people are shown
   * @param identity with its input, all that decides its output
   * @param kept false under {@code checkpoint=false}
   * @param isModel whether {@code AskAgain} drops its replies
   */
  public record Step(String label, String identity, boolean kept, boolean isModel) {}

  /** Does the step's work. */
  public interface Work {
    Value run(Purchase purchase) throws Exception;
  }

  /** One output that the ledger does not have. */
  public static final class Purchase {
    private final Claim claim;
    private final Step step;
    private final UUID callId;
    private boolean handedOver;

    private Purchase(Claim claim, Step step, UUID callId) {
      this.claim = claim;
      this.step = step;
      this.callId = callId;
    }

    /** The same at every attempt. */
    public UUID callId() {
      return callId;
    }

    /** The checkpoint, if one is wanted, for work that saves it in a statement of its own. */
    public @Nullable Checkpoint handOver(Value value) {
      boolean wanted = step.kept() && !handedOver;
      handedOver = true;
      return wanted ? new Checkpoint(claim, callId, step.label(), value) : null;
    }
  }

  private final Attempt attempt;
  private final Claim claim;
  private final CheckpointLedger ledger;
  private final UsedReplies used = new UsedReplies();
  private final Map<ByteBuffer, BitSet> counts = new HashMap<>(0);
  private int open;

  private volatile boolean saved;
  private volatile boolean routeSucceeded;

  private Checkpoints(Attempt attempt, CheckpointLedger ledger) {
    this.attempt = attempt;
    this.claim = attempt.claim();
    this.ledger = ledger;
  }

  /** For the job's own exchange, before its route. */
  public static Checkpoints startAt(Exchange exchange, Attempt attempt, CheckpointLedger ledger) {
    Checkpoints checkpoints = new Checkpoints(attempt, ledger);
    checkpoints.used.startAt(exchange);
    exchange.setProperty(PROPERTY, checkpoints);
    return checkpoints;
  }

  /** Those of the attempt that {@code exchange} belongs to. */
  public static Checkpoints of(Exchange exchange) {
    return (Checkpoints) Objects.requireNonNull(exchange.getProperty(PROPERTY), PROPERTY);
  }

  /** Sets the exchange's body to the step's output for {@code input}, which is JSON or bytes. */
  public void run(Exchange exchange, Step step, byte[] input, Work work) throws Exception {
    try {
      answer(exchange, step, input, work);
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

  private void answer(Exchange exchange, Step step, byte[] input, Work work) throws Exception {
    ByteBuffer request = ByteBuffer.wrap(digest(exchange, step.identity(), input));
    int count = take(request);
    boolean good = false;
    try {
      attempt.replies().throwIfGoingBack();
      UUID callId = callId(request.array(), count);
      Value value = step.kept() && claim.rerun() ? reuse(callId) : null;
      if (value == null) {
        value = buy(new Purchase(claim, step, callId), work);
      } else if (attempt.span().isRecording()) {
        traceReuse(step, callId);
      }
      // A reply that had no room was read only to be saved.
      attempt.replies().throwIfGoingBack();
      good = true;
      if (step.kept() && step.isModel()) {
        used.add(exchange, callId);
      }
      exchange.getMessage().setBody(Bodies.read(value));
      BodyOrigin.answeredBy(exchange, step.isModel() ? step.label() : null);
    } finally {
      finish(request, count, good);
    }
  }

  /**
   * Runs {@code use} with an id for something that is no checkpoint, made as a call's is: the same
   * at every attempt, and at the next try if it fails or Camel redelivers a step around it. It may
   * be asked for after the attempt has ended.
   */
  public void withStableId(Exchange exchange, String identity, byte[] input, Consumer<UUID> use) {
    ByteBuffer request = ByteBuffer.wrap(digest(exchange, identity, input));
    int count = count(request);
    AtomicBoolean held = new AtomicBoolean(true);
    Runnable giveBack =
        () -> {
          // Only once, since an equal request may have taken the count since.
          if (held.getAndSet(false)) {
            giveBack(request, count);
          }
        };
    StepTry.onRedelivery(exchange, giveBack);
    try {
      use.accept(callId(request.array(), count));
    } catch (RuntimeException e) {
      giveBack.run();
      throw e;
    }
  }

  /** Whether this attempt may have saved any. */
  public boolean anySaved() {
    return saved;
  }

  /** A step that fails from now on was started by a bean's own thread, and nobody else will say. */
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

  private @Nullable Value reuse(UUID callId) throws Exception {
    Optional<Found> found = await(ledger.reuse(claim, callId, SMALL_BYTES));
    if (found.isEmpty() || found.get().value() != null) {
      return found.map(Found::value).orElse(null);
    }
    try (ReplyRoom large = new ReplyRoom(attempt.replies(), "reply")) {
      int size = (int) found.get().size();
      large.grow(Footprint.ofBytes(size));
      Value value = await(ledger.reuse(claim, callId, size)).map(Found::value).orElse(null);
      if (value != null && value.isJson()) {
        large.grow(Footprint.ofJson(value.bytes()) - Footprint.ofBytes(size));
      }
      return value;
    }
  }

  /** With none of a call's attributes, so that nothing counts its tokens twice. */
  private void traceReuse(Step step, UUID callId) {
    // Past its scheme, an endpoint that toD has made may hold the job's data.
    String name = step.label().replaceFirst("(?s)^([\\w+.-]+):.*", "$1");
    attempt.span().inner("reuse " + name).with("waybill.call.id", callId.toString()).close();
  }

  private Value buy(Purchase purchase, Work work) throws Exception {
    saved = true;
    Value value = work.run(purchase);
    Checkpoint unsaved = purchase.handOver(value);
    if (unsaved != null && !await(ledger.save(unsaved))) {
      // The job was cancelled, or another worker has it and would pay for the next steps too.
      attempt.close();
    }
    return value;
  }

  /** An outage of the database is no overrun of the route. */
  private <T> T await(CompletableFuture<T> answer) throws Exception {
    return attempt.clock().waiting(answer::get);
  }

  private synchronized int take(ByteBuffer request) {
    if (attempt.isOver()) {
      attempt.scope().throwIfSentBack();
      throw new CancellationException("the attempt had ended before this step began");
    }
    open++;
    return count(request);
  }

  private synchronized int count(ByteBuffer request) {
    BitSet taken = counts.computeIfAbsent(request, first -> new BitSet());
    int count = taken.nextClearBit(0);
    taken.set(count);
    return count;
  }

  /** A step that failed gives its count back, so that its next try is the same call. */
  private synchronized void finish(ByteBuffer request, int count, boolean good) {
    if (!good) {
      giveBack(request, count);
    }
    open--;
    notifyAll();
  }

  private synchronized void giveBack(ByteBuffer request, int count) {
    Objects.requireNonNull(counts.get(request)).clear(count);
  }

  /** Of the input's value, since the order of a map's keys can differ from one JVM to the next. */
  private static byte[] digest(Exchange exchange, String identity, byte[] input) {
    String inside = exchange.getProperty(INSIDE) instanceof UUID call ? call + " " : "";
    return Content.digest(join(inside + identity, Content.valueDigest(input)));
  }

  /** Services keep these as idempotency keys, so the recipe must not change. */
  private UUID callId(byte[] request, int count) {
    String call = claim.queue() + " " + claim.stage() + " " + count + " " + claim.id();
    ByteBuffer digest = ByteBuffer.wrap(Content.digest(join(call, request)));
    // Version 8, variant 2: a UUID of one's own making.
    return new UUID(
        (digest.getLong() & ~0xF000L) | 0x8000L, (digest.getLong() >>> 2) | Long.MIN_VALUE);
  }

  private static byte[] join(String text, byte[] digest) {
    byte[] bytes = text.getBytes(UTF_8);
    return ByteBuffer.allocate(digest.length + bytes.length).put(digest).put(bytes).array();
  }
}
