package io.waybill.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.ledger.calls.CallReports.By;
import io.waybill.ledger.reports.Scope;
import io.waybill.ops.Operations;
import io.waybill.runtime.text.Choices;
import io.waybill.runtime.text.Durations;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** The calls about what models cost, and the budgets for that. */
final class SpendingHandlers {
  private final Operations operations;
  private final Executor slowReaders;

  SpendingHandlers(Operations operations, Executor slowReaders) {
    this.operations = operations;
    this.slowReaders = slowReaders;
  }

  /** It reads every call in its range. */
  CompletableFuture<HttpReply> usage(ApiCall call) {
    Scope scope = call.scope(operations);
    By by = Choices.parse("by", call.parameter("by").orElse("model"), List.of(By.values()));
    Duration since =
        call.parameter("since").map(text -> Durations.parsePositive("since", text)).orElse(null);
    return CompletableFuture.supplyAsync(
        () -> {
          call.checkWorthwhile().run();
          return HttpReply.ok(operations.spending().usage(call.bearer().reach(), scope, by, since));
        },
        slowReaders);
  }

  HttpReply budgets(ApiCall call) {
    return HttpReply.ok(Map.of("budgets", operations.spending().budgets(call.bearer().reach())));
  }

  HttpReply capGroup(ApiCall call) {
    return HttpReply.ok(
        operations.spending().capGroup(call.queue().name(), call.name(), amount(call)));
  }

  HttpReply capTenant(ApiCall call) {
    if (!call.bearer().reach().isEveryQueue()) {
      throw new Problem(
          403, "a tenant's budget holds in every queue, and this token is not for all");
    }
    return HttpReply.ok(operations.spending().capTenant(call.name(), amount(call)));
  }

  /** The body is a JSON number, or null. */
  private static String amount(ApiCall call) {
    call.bearer().checkAgain();
    return new String(call.body().bytes(), UTF_8).strip().replaceFirst("^null$", "none");
  }
}
