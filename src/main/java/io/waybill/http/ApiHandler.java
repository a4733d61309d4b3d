package io.waybill.http;

import static io.waybill.ops.access.Right.SUBMIT;

import io.vertx.core.Context;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import io.waybill.function.remote.RemoteFunctions;
import io.waybill.job.Limits;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Access;
import io.waybill.ops.access.Bearer;
import io.waybill.ops.access.Right;
import io.waybill.ops.health.Readiness;
import io.waybill.runtime.Halt;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes a request through its token, its rights and its body, in that order, to its handler. */
final class ApiHandler implements Handler<RoutingContext>, AutoCloseable {
  private static final Pattern BEARER = Pattern.compile("(?i)bearer +(\\S+)");

  private final Operations operations;
  private final Readiness readiness;
  private final Endpoints endpoints;
  private final Admission admission;
  private final Consumer<String> onSignIn;
  private final Supplier<RemoteFunctions> functions;
  private final ApiThreads threads = new ApiThreads();

  /** {@code onSignIn} hears the secret of each session that begins here. */
  ApiHandler(
      Operations operations,
      Readiness readiness,
      Consumer<String> onSignIn,
      Supplier<RemoteFunctions> functions) {
    this.functions = functions;
    this.onSignIn = onSignIn;
    this.operations = operations;
    this.readiness = readiness;
    this.admission = new Admission(operations);
    ReadHandlers reads =
        new ReadHandlers(operations, threads.readers, threads.largeReaders, threads.tables);
    this.endpoints =
        new Endpoints(
            new SubmitHandlers(operations, reads),
            reads,
            new ChangeHandlers(operations),
            new SpendingHandlers(operations, threads.largeReaders));
  }

  @Override
  public void handle(RoutingContext context) {
    HttpServerRequest request = context.request();
    if (!request.path().startsWith("/api/")) {
      context.next();
      return;
    }
    request.pause();
    Context eventLoop = context.vertx().getOrCreateContext();
    Executor onEventLoop = task -> eventLoop.runOnContext(none -> task.run());
    if (request.path().equals("/api/work")) {
      upgrade(context, eventLoop, onEventLoop);
      return;
    }
    RequestMemory memory = new RequestMemory();
    RequestBody body = new RequestBody(request, eventLoop, memory);
    CompletableFuture<Boolean> gone = new CompletableFuture<>();
    context.addEndHandler(ended -> gone.complete(true));
    var unused =
        CompletableFuture.completedFuture(request)
            .thenApply(this::screen)
            .thenComposeAsync(
                secret -> answer(context, secret, body, memory, gone, onEventLoop), threads.readers)
            .exceptionally(
                failure ->
                    (readiness.hasStarted()
                            ? Problem.of(failure)
                            : Problem.of(failure).whileStarting())
                        .reply())
            .thenComposeAsync(
                reply ->
                    ReplyWriter.send(reply, memory, context).otherwiseEmpty().toCompletionStage(),
                onEventLoop)
            .whenComplete(
                (sent, failure) -> {
                  memory.release();
                  if (failure != null) {
                    abandon(request, failure);
                  }
                });
  }

  private void upgrade(RoutingContext context, Context eventLoop, Executor onEventLoop) {
    HttpServerRequest request = context.request();
    var unused =
        CompletableFuture.completedFuture(request)
            .thenApply(this::screen)
            .thenApplyAsync(secret -> admission.admitToWork(request, secret), threads.readers)
            .thenApplyAsync(grant -> Map.entry(grant, functions.get()), threads.readers)
            .thenComposeAsync(
                admitted ->
                    request
                        .toWebSocket()
                        .onSuccess(
                            socket ->
                                WorkSocket.serve(
                                    socket, eventLoop, admitted.getValue(), admitted.getKey()))
                        .otherwiseEmpty()
                        .toCompletionStage(),
                onEventLoop)
            .exceptionallyAsync(
                failure -> {
                  request.resume();
                  Problem.of(failure).reply().send(context);
                  return null;
                },
                onEventLoop);
  }

  /** Not even a problem could be sent, and the client must not wait for one. */
  private static void abandon(HttpServerRequest request, Throwable failure) {
    Halt.ifOutOfMemory(failure);
    var unused = request.connection().close();
  }

  /** Gives the bearer's secret. It takes no thread, since an outage may have them all waiting. */
  private String screen(HttpServerRequest request) {
    OriginGuard.refuseOtherSites(request);
    Matcher bearer = BEARER.matcher(String.valueOf(request.getHeader("Authorization")));
    if (!bearer.matches()) {
      throw new Problem(401, "send Authorization: Bearer TOKEN; `waybill token create` makes one");
    }
    refuseInOutage();
    return bearer.group(1);
  }

  private CompletableFuture<HttpReply> answer(
      RoutingContext context,
      String secret,
      RequestBody body,
      RequestMemory memory,
      CompletableFuture<?> gone,
      Executor onEventLoop) {
    HttpServerRequest request = context.request();
    checkWorthwhile(gone);
    // The one call whose secret is a link's, which is good for nothing else.
    if (request.method().equals(HttpMethod.POST) && request.path().equals("/api/session")) {
      Access.Issued session = operations.access().signIn(secret);
      onSignIn.accept(session.token());
      return CompletableFuture.completedFuture(HttpReply.json(201, session));
    }
    Bearer bearer = admission.identify(secret);
    Endpoint endpoint = endpoints.find(request.method(), request.path());
    ApiCall call =
        admission.admit(request, endpoint, bearer, body, memory, gone, () -> checkWorthwhile(gone));
    if (endpoint.method().equals("GET")) {
      return endpoint.handler().apply(call);
    }
    boolean submits = endpoint.right() == SUBMIT;
    int limit =
        submits
            ? Limits.MAX_BYTES
            : endpoint.right() == Right.SIGNAL
                ? Limits.MAX_SIGNAL_BYTES
                : RequestMemory.SMALL_BYTES;
    return CompletableFuture.completedFuture(body)
        .thenComposeAsync(unread -> body.read(limit), onEventLoop)
        .thenCompose(
            whole -> {
              boolean large = whole.bytes().length > RequestMemory.SMALL_BYTES;
              return CompletableFuture.completedFuture(call)
                  .thenComposeAsync(
                      admitted -> run(endpoint, admitted),
                      large
                          ? threads.largeSubmitters
                          : submits ? threads.submitters : threads.operators);
            });
  }

  private CompletableFuture<HttpReply> run(Endpoint endpoint, ApiCall call) {
    call.checkWorthwhile().run();
    return endpoint.handler().apply(call);
  }

  private void checkWorthwhile(CompletableFuture<?> gone) {
    if (gone.isDone()) {
      throw Problem.clientLeft();
    }
    refuseInOutage();
  }

  /** Otherwise each request would wait seconds for a connection, and the next ones behind it. */
  private void refuseInOutage() {
    String why = readiness.databaseTrouble().orElse(null);
    if (why != null) {
      throw new Problem(503, "the database is away: " + why);
    }
  }

  @Override
  public void close() {
    threads.close();
  }
}
