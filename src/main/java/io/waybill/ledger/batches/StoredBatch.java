package io.waybill.ledger.batches;

import io.waybill.ledger.calls.Calls.Bill;
import io.waybill.ledger.calls.Calls.Head;
import io.waybill.ledger.calls.Calls.Outcome;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * One batch in the ledger, for the worker that attends to it. Each statement waits out an outage,
 * and does nothing that could cost money once another worker has taken the batch over.
 */
public final class StoredBatch {
  private static final Sql READ = Sql.of(StoredBatch.class, "batch");
  private static final Sql FILL = Sql.of(StoredBatch.class, "fill");
  private static final Sql REQUESTS = Sql.of(StoredBatch.class, "requests");
  private static final Sql INTEND = Sql.of(StoredBatch.class, "intend");
  private static final Sql OPENED = Sql.of(StoredBatch.class, "opened");
  private static final Sql LEAVE = Sql.of(StoredBatch.class, "leave");
  private static final Sql ANSWER = Sql.of(StoredBatch.class, "answer");
  private static final Sql GIVE_UP = Sql.of(StoredBatch.class, "give-up");
  private static final Sql CLOSE = Sql.of(StoredBatch.class, "close");
  private static final Sql PUT_BACK = Sql.of(StoredBatch.class, "put-back");
  private static final Sql REMOVE = Sql.of(StoredBatch.class, "remove");

  /**
   * How it stands. The table {@code waybill.batch} describes each part.
   *
   * @param headers a JSON object
   * @param wanted whether any unfinished job waits for it
   * @param now by the ledger's clock
   */
  public record Facts(
      String state,
      String name,
      String model,
      String path,
      String headers,
      String account,
      int requests,
      @Nullable String file,
      @Nullable String providerId,
      boolean cancelled,
      List<String> strangers,
      boolean wanted,
      Instant since,
      Instant deadline,
      @Nullable Instant unreadableSince,
      Instant now) {}

  /** A request. It has no body if its job has been erased since it was stored. */
  @SuppressWarnings("ArrayRecordComponent") // Bodies are large, never changed and never compared.
  public record Line(int line, byte @Nullable [] body) {}

  /** How the request at one line has ended, with the reply that its step is to judge. */
  @SuppressWarnings("ArrayRecordComponent") // Bodies are large, never changed and never compared.
  public record Answer(
      long line, Outcome outcome, Head head, @Nullable String detail, Bill bill, byte[] reply) {}

  /**
   * What a look at the batch has shown. Empty words change nothing, but an empty trouble ends it.
   */
  public record Look(
      String status,
      long answered,
      boolean cancelled,
      List<String> strangers,
      String trouble,
      boolean unreadable,
      Duration rest) {}

  /** What a batch's end says of the next. */
  public enum Ending {
    WORKED,
    FAILED,
    /** It was more than the provider lets be queued. */
    TOO_MUCH,
    NOTHING
  }

  private final Ledger ledger;
  private final long worker;
  private final UUID id;

  StoredBatch(Ledger ledger, long worker, UUID id) {
    this.ledger = ledger;
    this.worker = worker;
    this.id = id;
  }

  public UUID id() {
    return id;
  }

  /** Empty if it is no longer this worker's. */
  public Optional<Facts> facts() {
    return Row.allAs(Facts.class, ledger.runUntilHeld(READ, own())).stream().findFirst();
  }

  /** Puts in as many requests as these limits and the provider's queue allow. */
  public void fill(int inputs, long bytes) {
    Parameters limits = own().with("inputs", inputs).with("bytes", bytes);
    boolean more = true;
    while (more) {
      more = ledger.runUntilHeld(FILL, limits).get(0).flag("more");
    }
  }

  /** The next few requests, in the order of their lines. */
  public List<Line> after(int line) {
    return Row.allAs(Line.class, ledger.runUntilHeld(REQUESTS, own().with("line", line)));
  }

  /** Records that the create is about to be sent. False means that it must not be. */
  public boolean intend(String file) {
    return !ledger.runUntilHeld(INTEND, own().with("file", file)).isEmpty();
  }

  /** False if the batch has been given up meanwhile. */
  public boolean opened(String providerId) {
    return !ledger.runUntilHeld(OPENED, own().with("providerId", providerId)).isEmpty();
  }

  public void leave(Look look) {
    ledger.runUntilHeld(
        LEAVE,
        own()
            .with("status", look.status())
            .with("answered", look.answered())
            .with("cancelled", look.cancelled())
            .with("strangers", String.join(" ", look.strangers()))
            .with("trouble", look.trouble())
            .with("unreadable", look.unreadable())
            .with("rest", look.rest().toMillis()));
  }

  public void answer(List<Answer> all) {
    ledger.runUntilHeld(
        ANSWER,
        own()
            .numbers("lines", all, Answer::line)
            .texts("outcomes", all, each -> each.outcome().word())
            .numbers("statuses", all, each -> each.head().status())
            .texts("requestIds", all, each -> each.head().requestId())
            .texts("details", all, Answer::detail)
            .numbers("inputs", all, each -> each.bill().input())
            .numbers("outputs", all, each -> each.bill().output())
            .texts("costs", all, each -> amount(each.bill().cost()))
            .bytes("replies", all, Answer::reply));
  }

  /** Ends the requests that are left as {@code unknown}. Their jobs ask again. */
  public void giveUp(String why) {
    repeat(GIVE_UP, own().with("why", why), "ended");
  }

  public void close(Ending ending, @Nullable String trouble) {
    ledger.runUntilHeld(
        CLOSE, own().word("ending", ending).with("trouble", Objects.toString(trouble, "")));
  }

  /** Lets the requests that a closing batch still has join another. */
  public void putBack() {
    repeat(PUT_BACK, own(), "requests");
  }

  public void remove() {
    ledger.runUntilHeld(REMOVE, own());
  }

  private void repeat(Sql page, Parameters parameters, String count) {
    boolean more = true;
    while (more) {
      more = ledger.runUntilHeld(page, parameters).get(0).number(count) > 0;
    }
  }

  private Parameters own() {
    return new Parameters().with("id", id.toString()).with("worker", worker);
  }

  private static @Nullable String amount(@Nullable BigDecimal cost) {
    return cost == null ? null : cost.toPlainString();
  }
}
