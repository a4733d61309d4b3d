package io.waybill.http;

import io.vertx.core.buffer.Buffer;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Scope;
import io.waybill.ops.Operations;
import io.waybill.ops.inspect.ResultLines;
import io.waybill.runtime.text.Replies;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** Streams the results of a queue or a group as JSON Lines, with one page in memory at a time. */
final class ResultPages implements HttpReply.More {
  private final Operations operations;
  private final Executor readers;
  private final ApiCall call;
  private final Scope scope;
  private final ResultLines.Form form;
  private volatile @Nullable Long after = 0L;

  ResultPages(Operations operations, Executor readers, ApiCall call, ResultLines.Form form) {
    this.operations = operations;
    this.readers = readers;
    this.call = call;
    this.scope = call.scope(operations);
    this.form = form;
  }

  CompletableFuture<HttpReply> reply() {
    Map<String, String> headers = Map.of("Content-Type", "application/x-ndjson");
    return next()
        .thenApply(first -> new HttpReply(200, headers, first.orElseGet(Buffer::buffer), this));
  }

  @Override
  public CompletableFuture<Optional<Buffer>> next() {
    Long cursor = after;
    return cursor == null
        ? CompletableFuture.completedFuture(Optional.empty())
        : call.memory()
            .await(Listings.RESULT_PAGE_BYTES)
            .thenApplyAsync(granted -> Optional.of(read(cursor)), readers);
  }

  /** For a client that is still there, and whose token still holds. */
  ResultLines page(long cursor) {
    call.checkWorthwhile().run();
    call.bearer().checkAgain();
    return operations.jobs().results(call.bearer().reach(), scope, form, cursor);
  }

  private Buffer read(long cursor) {
    ResultLines page = page(cursor);
    after = page.next();
    Buffer lines = Buffer.buffer();
    page.lines().forEach(line -> lines.appendBytes(Replies.json(line)).appendByte((byte) '\n'));
    // A slow client must hold no more than it has still to take.
    call.memory().keep(lines.length());
    return lines;
  }
}
