package io.waybill.http;

import io.waybill.api.PermanentFailure;
import io.waybill.app.Application;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Right;
import io.waybill.support.Rig;
import io.waybill.support.Servers;
import io.waybill.support.StubService;
import java.util.List;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.builder.LambdaRouteBuilder;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A worker that serves HTTP on a free port, and a client with every right. */
abstract class HttpRig {
  static final StubService.Answer CHAT =
      StubService.Answer.of(
          200,
          """
          {"choices": [{"finish_reason": "stop", "message": {"content": "a summary"}}],
           "usage": {"prompt_tokens": 100, "completion_tokens": 20}}""");
  @RegisterExtension final Rig rig = new Rig();

  final String queue = "/api/queues/" + rig.queue;
  final String jobs = queue + "/jobs";
  Application worker;
  Http http;

  /** While this is false, a job {@code {"fail": TEXT}} dies of that text. */
  volatile boolean mended;

  /** A job's result is its payload. */
  void start() {
    start("", this::echo);
  }

  void start(String options, Processor step) {
    rig.set("waybill.http.port", "0");
    use(rig.worker(options, step));
  }

  /**
   * A route that calls a service and then a model, both at the stub, and dies until it is mended. A
   * call to the model costs 0.0004.
   */
  StubService startCalling() {
    StubService stub = model();
    use(
        rig.start(
            routes ->
                routes
                    .from(rig.uri(""))
                    .to("waybill-http:" + stub.origin() + "/read")
                    .setBody(routes.constant("a page"))
                    .to("waybill-model:m")
                    .filter(exchange -> !mended)
                    .throwException(new PermanentFailure("the disk is full"))));
    return stub;
  }

  /** The stub behind the model {@code m}, for a worker that is yet to start. */
  StubService model() {
    StubService stub = rig.closeLater(new StubService());
    stub.answer(request -> CHAT);
    rig.set("waybill.model.m.url", stub.origin()).set("waybill.model.m.model", "small");
    rig.set("waybill.model.m.inputPrice", "2").set("waybill.model.m.outputPrice", "10");
    rig.set("waybill.http.port", "0");
    return stub;
  }

  void start(LambdaRouteBuilder routes) {
    rig.set("waybill.http.port", "0");
    use(rig.start(routes));
  }

  void use(Application started) {
    worker = started;
    http = Http.of(worker);
    Rig.eventually(() -> http.get("/observe/health/ready").expect(200));
  }

  void echo(Exchange exchange) {
    if (!mended
        && exchange.getMessage().getBody() instanceof Map<?, ?> job
        && job.containsKey("fail")) {
      throw new PermanentFailure(job.get("fail").toString());
    }
  }

  /** A client with a token of its own for the test's queue alone. */
  Http with(Right... rights) {
    return with(rig.queue, null, rights);
  }

  Http with(String only, String tenant, Right... rights) {
    return http.as(
        Operations.of(worker.node())
            .access()
            .create(
                Servers.uniqueName("t"), List.of(only), List.of(rights), List.of(), tenant, "test")
            .token());
  }

  Http.Answer finished(String id) {
    return http.get(jobs + "/" + id + "?wait=60s").expect(200);
  }
}
