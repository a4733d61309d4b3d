package io.waybill.http;

import static io.waybill.ops.access.Right.SUBMIT;

import io.vertx.core.Context;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.ext.web.RoutingContext;
import io.waybill.job.Limits;
import io.waybill.ledger.jobs.Queues.Queue;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Access;
import io.waybill.ops.access.Bearer;
import io.waybill.ops.access.Right;
import io.waybill.ops.health.Readiness;
import io.waybill.runtime.Halt;
import io.waybill.runtime.Threads;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Takes a request through its token, its rights and its body, in that order, to its handler. */
final class Api implements Handler<RoutingContext>, AutoCloseable {
  private static final Pattern BEARER = Pattern.compile("(?i)bearer +(\\S+)");

  private final Operations operations;
  private final Readiness readiness;
  private final Endpoints endpoints;
  private final Consumer<String> onSignIn;

  /**
   * Apart, so that submits which wait for a slow broker cannot keep anyone from looking or acting.
   */
  private final ExecutorService readers =
      Executors.newFixedThreadPool(4, Threads.named("http-read"));

  /** Many, because single jobs share statements and confirms, and their threads only wait. */
  private final ExecutorService submitters = Threads.upTo(64, "http-submit");

  private final Recent<Bearer> recentBearers = new Recent<>();
  private final Recent<Queue> recentQueues = new Recent<>();

  private final ExecutorService operators =
      Executors.newFixedThreadPool(2, Threads.named("http-operate"));

  /** Fewer than the connections in their pools, so that small requests always find one. */
  private final ExecutorService largeReaders =
      Executors.newFixedThreadPool(2, Threads.named("http-read-large"));

  private final ExecutorService largeSubmitters =
      Executors.newFixedThreadPool(2, Threads.named("http-submit-large"));

  /** {@code onSignIn} hears the secret of each session that begins here. */
  Api(Operations operations, Readiness readiness, Consumer<String> onSignIn) {
    this.onSignIn = onSignIn;
    this.operations = operations;
    this.readiness = readiness;
    Reads reads = new Reads(operations, readers, largeReaders);
    this.endpoints =
        new Endpoints(
            new Submits(operations, reads),
            reads,
            new Results(operations, largeReaders),
            new Changes(operations),
            new Spends(operations, largeReaders));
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
    Room room = new Room();
    Upload body = new Upload(request, eventLoop, room);
    CompletableFuture<Boolean> gone = new CompletableFuture<>();
    context.addEndHandler(ended -> gone.complete(true));
    var unused =
        CompletableFuture.completedFuture(request)
            .thenApply(this::screen)
            .thenComposeAsync(
                secret -> answer(context, secret, body, room, gone, onEventLoop), readers)
            .exceptionally(failure -> Problem.of(failure).reply())
            .thenComposeAsync(
                reply ->
                    ReplyWriter.send(reply, room, context).otherwiseEmpty().toCompletionStage(),
                onEventLoop)
            .whenComplete(
                (sent, failure) -> {
                  room.release();
                  if (failure != null) {
                    abandon(request, failure);
                  }
                });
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

  private CompletableFuture<Reply> answer(
      RoutingContext context,
      String secret,
      Upload body,
      Room room,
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
    Bearer recent = recentBearers.get(secret);
    Bearer bearer =
        recent != null ? recent : recentBearers.put(secret, operations.access().identify(secret));
    Endpoint endpoint = endpoints.find(request);
    boolean submits = endpoint.right() == SUBMIT;
    // A revoke holds at once. A submit checks its token in the transaction that stores its jobs.
    if (recent != null && !submits) {
      bearer.checkAgain();
    }
    Call call = admit(request, endpoint, bearer, body, room, gone);
    if (endpoint.method().equals("GET")) {
      return endpoint.handler().apply(call);
    }
    int limit =
        submits
            ? Limits.MAX_BYTES
            : endpoint.right() == Right.SIGNAL ? Limits.MAX_SIGNAL_BYTES : Room.SMALL_BYTES;
    return CompletableFuture.completedFuture(body)
        .thenComposeAsync(unread -> body.read(limit), onEventLoop)
        .thenCompose(
            whole -> {
              boolean large = whole.bytes().length > Room.SMALL_BYTES;
              return CompletableFuture.completedFuture(call)
                  .thenComposeAsync(
                      admitted -> run(endpoint, admitted),
                      large ? largeSubmitters : submits ? submitters : operators);
            });
  }

  private CompletableFuture<Reply> run(Endpoint endpoint, Call call) {
    call.checkWorthwhile().run();
    return endpoint.handler().apply(call);
  }

  private Call admit(
      HttpServerRequest request,
      Endpoint endpoint,
      Bearer bearer,
      Upload body,
      Room room,
      CompletableFuture<?> gone) {
    Right right = endpoint.right();
    if (right != null && !bearer.has(right)) {
      throw new Problem(403, "this token does not have the right to " + right);
    } else if (bearer.tenant() != null && !endpoint.forTenants()) {
      throw new Problem(403, "a tenant's token cannot do this");
    }
    Matcher path = endpoint.pattern().matcher(request.path());
    boolean hasQueue = path.matches() && endpoint.path().contains("{queue}");
    Call call =
        new Call(
            bearer,
            hasQueue ? queue(Urls.pathSegment(path.group("queue")), bearer) : null,
            endpoint.path().contains("{id}") ? Urls.pathSegment(path.group("id")) : null,
            endpoint.path().contains("{name}") ? Urls.pathSegment(path.group("name")) : null,
            Urls.query(request.query(), endpoint.parameters()),
            request.headers(),
            body,
            room,
            gone,
            () -> checkWorthwhile(gone));
    call.parameter("then").ifPresent(then -> queue(then, bearer));
    // Here, so that no call about one job can forget it. A submit refuses another's id by itself.
    if (bearer.tenant() != null && call.pathId() != null && right != SUBMIT) {
      operations.checkOwner(bearer.tenant(), call.queue().name(), call.id());
    }
    return call;
  }

  /** Neither refusal tells of queues that the token does not reach. */
  private Queue queue(String name, Bearer bearer) {
    String quoted = "'" + Texts.oneLine(name) + "'";
    if (!bearer.reaches(name)) {
      throw new Problem(403, "this token is not for the queue " + quoted);
    }
    try {
      Queue recent = recentQueues.get(name);
      return recent != null ? recent : recentQueues.put(name, operations.queue(name));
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
    largeReaders.shutdownNow();
    largeSubmitters.shutdownNow();
    submitters.shutdownNow();
    operators.shutdownNow();
  }
}
