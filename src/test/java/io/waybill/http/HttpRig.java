package io.waybill.http;

import io.waybill.api.PermanentFailure;
import io.waybill.app.Application;
import io.waybill.support.Rig;
import java.util.Map;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A worker that serves HTTP on a free port, and a client with every right. */
abstract class HttpRig {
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

  Http.Answer finished(String id) {
    return http.get(jobs + "/" + id + "?wait=60s").expect(200);
  }
}
