package io.waybill.http;

import static io.waybill.ops.Right.SUBMIT;

import io.vertx.core.Context;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import io.waybill.job.BadInput;
import io.waybill.job.Limits;
import io.waybill.job.Texts;
import io.waybill.ledger.Queues.Queue;
import io.waybill.ops.Access;
import io.waybill.ops.Bearer;
import io.waybill.ops.Finishes;
import io.waybill.ops.Operations;
import io.waybill.ops.Readiness;
import io.waybill.ops.Right;
import io.waybill.runtime.Threads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes a request through its token, its rights and its body, in that order, to its handler. */
final class Api implements Handler<RoutingContext>, AutoCloseable {
  private static final Pattern BEARER = Pattern.compile("(?i)bearer +(\\S+)");
  private static final int SMALL_BODY = 64 * 1024;

  private final Operations operations;
  private final Readiness readiness;
  private final Endpoints endpoints;
  private final Semaphore room = Upload.room();
  private final Outbox outbox = new Outbox();
  private final Consumer<String> onSignIn;

  /**
   * Apart, so that submits which wait for a slow broker cannot keep anyone from looking or acting.
   */
  private final ExecutorService readers =
      Executors.newFixedThreadPool(4, Threads.named("http-read"));

  private final ExecutorService submitters =
      Executors.newFixedThreadPool(8, Threads.named("http-submit"));

  private final ExecutorService operators =
      Executors.newFixedThreadPool(2, Threads.named("http-operate"));

  private final ExecutorService largeReader =
      Executors.newSingleThreadExecutor(Threads.named("http-large"));

  /** {@code onSignIn} hears the secret of each session that begins here. */
  Api(Operations operations, Readiness readiness, Finishes finishes, Consumer<String> onSignIn) {
    this.onSignIn = onSignIn;
    this.operations = operations;
    this.readiness = readiness;
    this.endpoints =
        new Endpoints(
            new Submits(operations),
            new Reads(operations, finishes, readers, largeReader),
            new Acts(operations));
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
    Upload body = new Upload(room);
    CompletableFuture<Boolean> gone = new CompletableFuture<>();
    context.addEndHandler(ended -> gone.complete(true));
    var unused =
        CompletableFuture.completedFuture(request)
            .thenApply(this::screen)
            .thenComposeAsync(secret -> answer(context, secret, body, gone, onEventLoop), readers)
            .exceptionally(failure -> Problem.of(failure).reply())
            .whenComplete((reply, none) -> body.release())
            .thenAcceptAsync(reply -> outbox.send(reply, context), onEventLoop);
  }

  /** Gives the bearer's secret. It takes no thread, since an outage may have them all waiting. */
  private String screen(HttpServerRequest request) {
    Gate.refuseOtherSites(request);
    Matcher bearer = BEARER.matcher(String.valueOf(request.getHeader("Authorization")));
    if (!bearer.matches()) {
      throw new Problem(401, "send Authorization: Bearer TOKEN; `waybill token create` makes one");
    }
    refuseInOutage();
    return bearer.group(1);
  }

  private CompletableFuture<Reply> answer(
      RoutingContext context,
      String secret,
      Upload body,
      CompletableFuture<?> gone,
      Executor onEventLoop) {
    HttpServerRequest request = context.request();
    checkWorthwhile(gone);
    // The one call whose secret is a link's, which is good for nothing else.
    if (request.method().equals(HttpMethod.POST) && request.path().equals("/api/session")) {
      Access.Issued session = operations.access().signIn(secret);
      onSignIn.accept(session.token());
      return CompletableFuture.completedFuture(Reply.json(201, session));
    }
    Call call = admit(request, operations.access().identify(secret), body, gone);
    if (call.endpoint().method().equals("GET")) {
      return call.endpoint().handler().apply(call);
    }
    boolean submits = call.endpoint().right() == SUBMIT;
    int limit = submits ? Limits.MAX_BYTES : SMALL_BODY;
    return CompletableFuture.completedFuture(body)
        .thenComposeAsync(unread -> body.read(context.vertx(), request, limit), onEventLoop)
        .thenComposeAsync(
            whole -> {
              checkWorthwhile(gone);
              return call.endpoint().handler().apply(call);
            },
            submits ? submitters : operators);
  }

  private Call admit(
      HttpServerRequest request, Bearer bearer, Upload body, CompletableFuture<?> gone) {
    Endpoint endpoint = endpoints.find(request);
    Right right = endpoint.right();
    if (right != null && !bearer.has(right)) {
      throw new Problem(403, "this token does not have the right to " + right);
    }
    Matcher path = endpoint.pattern().matcher(request.path());
    boolean hasQueue = path.matches() && endpoint.path().contains("{queue}");
    return new Call(
        endpoint,
        bearer,
        hasQueue ? queue(Urls.pathSegment(path.group("queue")), bearer) : null,
        endpoint.path().contains("{id}") ? Urls.pathSegment(path.group("id")) : null,
        Urls.query(request.query(), endpoint.parameters()),
        request.headers(),
        body,
        gone,
        () -> checkWorthwhile(gone));
  }

  /** Neither refusal tells of queues that the token does not reach. */
  private Queue queue(String name, Bearer bearer) {
    String quoted = "'" + Texts.oneLine(name) + "'";
    if (!bearer.reaches(name)) {
      throw new Problem(403, "this token is not for the queue " + quoted);
    }
    try {
      return operations.queue(name);
    } catch (BadInput unknown) {
      throw new Problem(
          404,
          "unknown queue "
              + quoted
              + "; a queue becomes known when a worker first runs a route for it");
    }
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
    readers.shutdownNow();
    largeReader.shutdownNow();
    submitters.shutdownNow();
    operators.shutdownNow();
  }
}
