package io.waybill.fuzz;

import java.util.List;

/**
 * The worker's end of the functions' protocol. An input is what a process sends, line by line, once
 * it has been given a job. See {@link ScriptedProcess} for the lines that stand for more.
 */
final class ProtocolTargets {
  private static final Shared<RemoteWorker> WORKER = new Shared<>(RemoteWorker::new);

  /** The ledger in memory keeps every job. */
  private static final int JOBS_OF_A_WORKER = 2000;

  static final List<Target> ALL =
      List.of(
          Target.of(
              "protocol",
              Target.WRITTEN,
              ProtocolTargets::check,
              """
              {"type":"step","run":RUN,"call":1,"name":"pay"}\t
              {"type":"model","run":RUN,"call":2,"in":1,"name":"ask"}\t{"body":"Hi","options":{"model":"m","fallback":["default"],"maxTokens":5,"temperature":0.5,"fields":{"seed":1}}}
              {"type":"output","run":RUN,"call":1}\t{"receipt":9}
              {"type":"submit","run":RUN,"call":3,"name":"tell","queue":"parts"}\t[1]
              {"type":"output","run":RUN,"call":0}\t"paid"
              """,
              """
              {"type":"step","run":RUN,"call":1,"name":"a"}\t
              {"type":"step","run":RUN,"call":2,"name":"b"}\t
              {"type":"failure","run":RUN,"call":1,"kind":"permanent","error":"no"}\t
              {"type":"failure","run":RUN,"call":2,"kind":"later","delay":"1s","error":"busy"}\t
              {"type":"failure","run":RUN,"call":0,"kind":"error","error":"Abandoned"}\t
              """,
              """
              {"type":"wait","run":RUN,"call":1,"name":"ok","time":"1h"}\t{"sum":5}
              {"type":"sleep","run":RUN,"call":2,"name":"nap","time":"0s"}\t
              {"type":"map","run":RUN,"call":3,"name":"all","queue":"parts","continues":true}\t[1,2]
              {"type":"idle","run":RUN,"probe":1}\t
              {"type":"failure","run":RUN,"call":1,"kind":"cancelled","error":""}\t
              {"type":"misuse","run":RUN,"error":"no"}\t
              """,
              """
              {"type":"step","run":RUN,"call":1,"name":"pay"}\t
              CUT
              {"type":"hello","protocol":1,"process":"PROCESS","name":"web"}\t{"functions":{"work":{"concurrency":2,"onDead":"parts"}},"steps":[[RUN,1]]}
              {"type":"late","run":RUN,"call":1,"name":"pay","ticket":"TICKET"}\t5
              {"type":"leave","now":false}\t
              """));

  private static int jobs;

  private ProtocolTargets() {}

  private static void check(Sample sample) throws Exception {
    if (++jobs % JOBS_OF_A_WORKER == 0) {
      WORKER.close();
    }
    try {
      Target.unrefused(() -> new ScriptedProcess(WORKER.get(), jobs).play(sample));
    } catch (Exception | Error fault) {
      // The next input must not fail for what this one has left behind.
      WORKER.close();
      throw fault;
    }
  }
}
