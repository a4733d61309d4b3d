package io.waybill.function.remote;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import io.waybill.function.ProxyJob;
import io.waybill.job.Claim;
import io.waybill.job.retry.SentBack;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** One run of a function in another process. It passes that process's calls to the job. */
final class RemoteRun {
  /** Each holds a thread of the worker. */
  private static final int MAX_OPEN_CALLS = 1000;

  final long id;
  private final ProxyJob job;
  private final RunWire wire;
  private final Grant grant;
  private final Executor threads;
  private final Map<Long, RemoteCall> calls = new HashMap<>(2);

  /** The function's own ending, or why none will come. */
  private final CompletableFuture<Line> returned = new CompletableFuture<>();

  /** Its function and all its calls have ended. */
  final CompletableFuture<Boolean> over = new CompletableFuture<>();

  private long probes;
  private long probedChange;
  private boolean probeAnswered;

  RemoteRun(ProxyJob job, RunWire wire, Grant grant, Executor threads) {
    id = wire.run;
    this.job = job;
    this.wire = wire;
    this.grant = grant;
    this.threads = threads;
    job.parkOnlyIf(this::isIdle);
  }

  /** On the job's thread, which keeps the process's slot taken for as long as its function runs. */
  byte[] run(byte[] input, Tickets tickets) throws Exception {
    Claim claim = job.attempt().claim();
    ObjectNode start =
        wire.head("start")
            .put("queue", claim.queue())
            .put("id", claim.id())
            .put("tenant", claim.owners().tenant())
            .put("attempt", claim.attempt())
            .put("ticket", tickets.issue(claim));
    start.putRawValue("headers", new RawValue(claim.headers() == null ? "{}" : claim.headers()));
    wire.send(start, input);
    while (true) {
      try {
        return RemoteCall.outcome(returned.get());
      } catch (InterruptedException over) {
        wire.send(wire.head("end"), null);
      } catch (BadInput misuse) {
        job.refuse(String.valueOf(misuse.getMessage()));
        throw misuse;
      } catch (ExecutionException none) {
        throw (SentBack) none.getCause();
      }
    }
  }

  /** On the connection's thread. {@code done} is run when the line is no longer held. */
  void hear(Line line, Runnable done) {
    String type = line.type();
    if (type.equals("idle")) {
      noteIdle(line.number("probe"));
      done.run();
    } else if (type.equals("misuse")) {
      job.refuse(Texts.error(line.text("error")));
      done.run();
    } else if (!type.equals("output") && !type.equals("failure")) {
      RemoteCall around = line.has("in") ? find(line.number("in")) : null;
      begin(new RemoteCall(job, wire, grant, line, around), done);
    } else if (line.number("call") == 0) {
      // A step that was asked for before the return may still be on its way to a thread.
      var unused =
          CompletableFuture.allOf(
                  openCalls().stream().map(call -> call.begun).toArray(CompletableFuture<?>[]::new))
              .thenRun(() -> returned.complete(line));
      done.run();
    } else {
      RemoteCall call = find(line.number("call"));
      if (call == null) {
        done.run();
      } else {
        call.end(line, done);
      }
    }
  }

  synchronized @Nullable RemoteCall find(long call) {
    return calls.get(call);
  }

  /** Its connection is gone, and with it any message. From now on it hears only of its outputs. */
  void lose() {
    wire.lose();
  }

  /** Ends a run that was lost. Of its steps, it goes on waiting only for those in {@code alive}. */
  void giveUp(SentBack why, Set<Hello.StepId> alive) {
    job.sendBack(why);
    openCalls().stream()
        .filter(call -> !alive.contains(new Hello.StepId(id, call.id)))
        .forEach(call -> call.giveUp(why));
    returned.completeExceptionally(why);
  }

  void noteIfOver() {
    synchronized (this) {
      if (!returned.isDone() || !calls.isEmpty()) {
        return;
      }
    }
    over.complete(true);
  }

  private synchronized List<RemoteCall> openCalls() {
    return List.copyOf(calls.values());
  }

  private void begin(RemoteCall call, Runnable done) {
    boolean tooMany;
    synchronized (this) {
      tooMany = calls.size() >= MAX_OPEN_CALLS;
      if (!tooMany && calls.putIfAbsent(call.id, call) != null) {
        throw new BadInput("two open calls of a run have the same number");
      }
    }
    if (tooMany) {
      job.refuse(
          "a function can have at most 1,000 calls open at once; use a semaphore, or hand the work to other jobs with map");
      wire.send(wire.head("abandoned").put("call", call.id), null);
      done.run();
      return;
    }
    threads.execute(
        () -> {
          try {
            call.make(done);
          } finally {
            done.run();
            synchronized (this) {
              calls.remove(call.id);
            }
            noteIfOver();
          }
        });
  }

  /**
   * The process is asked, since a busy one may be long on its way to a step. Parked without that
   * step, the job could wait for ever for the answer to a question that it has not sent.
   */
  private synchronized boolean isIdle(long change, int waits) {
    if (calls.size() != waits || wire.isLost()) {
      return false;
    } else if (probes == 0 || probedChange != change) {
      probedChange = change;
      probeAnswered = false;
      wire.send(wire.head("probe").put("probe", ++probes), null);
    }
    return probeAnswered;
  }

  private synchronized void noteIdle(long probe) {
    probeAnswered |= probe == probes;
  }
}
