package io.waybill.function.remote;

import io.waybill.function.ProxyJob;
import io.waybill.job.Claim;
import io.waybill.ledger.checkpoints.CheckpointLedger;
import io.waybill.runtime.text.Texts;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Records the outputs of steps whose connections were lost, here or at another worker. */
final class LateOutputs {
  private static final Logger LOG = LoggerFactory.getLogger(LateOutputs.class);

  private final CheckpointLedger checkpoints;
  private final Executor threads;

  LateOutputs(CheckpointLedger checkpoints, Executor threads) {
    this.checkpoints = checkpoints;
    this.threads = threads;
  }

  void keep(Peer peer, Line line, Runnable done) {
    String ticket = line.text("ticket");
    String name = line.text("name");
    long run = line.number("run");
    long call = line.number("call");
    peer.lateOutputs.incrementAndGet();
    // No thread waits for the ledger, since nothing limits how many of these a process sends.
    var unused =
        CompletableFuture.supplyAsync(
                () -> {
                  Claim claim = peer.tickets.check(ticket);
                  return ProxyJob.lateOutput(claim, name, RemoteCall.checked(name, line.value()));
                },
                threads)
            .thenCompose(checkpoints::save)
            .whenCompleteAsync(
                (saved, failure) -> {
                  if (failure != null) {
                    LOG.warn(
                        "A late output from {} is not recorded: {}",
                        peer,
                        Texts.rootMessage(failure));
                  }
                  done.run();
                  peer.send(Line.write(Line.head("kept").put("run", run).put("call", call), null));
                  Optional.ofNullable(peer.runs.get(run))
                      .map(own -> own.find(call))
                      .ifPresent(step -> step.giveUp(Peer.cameBack()));
                  peer.lateOutputs.decrementAndGet();
                  peer.closeIfLeft();
                },
                threads);
  }
}
