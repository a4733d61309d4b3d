package io.waybill.function.remote;

import io.waybill.runtime.Halt;
import io.waybill.runtime.Memory;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The receiving side of one WebSocket. Its owner calls it on one thread, and it never blocks. */
public final class Connection {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

  /** For the messages that are being dealt with, of all connections. */
  private static final Memory MESSAGES = Memory.partOfHeap(4);

  /** A smaller one is not counted. */
  private static final int SMALL_BYTES = 16 * 1024;

  /** A message, its value, and the form in which that is stored or sent on. */
  private static final int COPIES = 3;

  final Wire wire;
  final Grant grant;
  final long openedNanos = System.nanoTime();
  volatile @Nullable Peer peer;

  /** Its silence is then the worker's own doing. */
  volatile boolean paused;

  private volatile boolean closed;
  private final Peers peers;
  private final LateOutputs lateOutputs;
  private final Consumer<Connection> onClose;

  Connection(
      Wire wire, Grant grant, Peers peers, LateOutputs lateOutputs, Consumer<Connection> onClose) {
    this.wire = wire;
    this.grant = grant;
    this.peers = peers;
    this.lateOutputs = lateOutputs;
    this.onClose = onClose;
  }

  /** One line, without its break. */
  public void hear(byte[] line) {
    if (line.length <= SMALL_BYTES) {
      take(line, () -> {});
      return;
    }
    Memory.Reservation room = MESSAGES.reserve((long) COPIES * line.length);
    if (room.granted().isDone()) {
      take(line, room::release);
      return;
    }
    pause();
    var unused =
        room.granted()
            .thenRunAsync(
                () -> {
                  take(line, room::release);
                  if (peer != null) {
                    resume();
                  }
                },
                wire::later);
  }

  public boolean isClosed() {
    return closed;
  }

  /** Any sign of life. */
  public void heard() {
    Peer now = peer;
    if (now != null && !closed) {
      now.heardNanos = System.nanoTime();
    }
  }

  /** Tells the process why, and closes. It is not to try again. */
  public void refuse(String why) {
    if (!closed) {
      LOG.warn("A function's connection with the token {} is refused: {}", grant, why);
      wire.send(Line.write(Line.head("refused").put("error", why), null));
      close();
    }
  }

  /** Also for a socket that has closed by itself. */
  public void close() {
    closed = true;
    wire.close();
    onClose.accept(this);
    Peer known = peer;
    if (known != null) {
      peers.lose(known, wire);
    }
  }

  private void pause() {
    paused = true;
    wire.pause();
  }

  private void resume() {
    heard();
    paused = false;
    wire.resume();
  }

  private void take(byte[] bytes, Runnable done) {
    try {
      Peer known = peer;
      if (closed) {
        done.run();
      } else if (known == null) {
        greet(Hello.read(Line.read(bytes), grant));
        done.run();
      } else {
        pass(known, Line.read(bytes), done);
      }
    } catch (BadInput e) {
      done.run();
      refuse(Texts.oneLine(String.valueOf(e.getMessage())));
    }
  }

  private void greet(Hello hello) {
    // At once, since its jobs would lapse behind another queue's slow start.
    peer = peers.comeBack(wire, grant, hello);
    if (peer != null) {
      return;
    }
    pause();
    peers.changes.execute(
        () -> {
          try {
            peer = closed ? null : peers.welcome(wire, grant, hello);
            // A close that came meanwhile has not seen the peer.
            if (peer == null || closed) {
              close();
            }
          } catch (RuntimeException e) {
            turnAway(e);
          } finally {
            resume();
            peers.follow(hello);
          }
        });
  }

  private void turnAway(RuntimeException why) {
    for (Throwable cause : Texts.causes(why)) {
      Halt.ifOutOfMemory(cause);
      if (cause instanceof BadInput
          || (cause instanceof ServerFailure failure && !failure.isOutage())) {
        refuse(String.valueOf(cause.getMessage()));
        return;
      }
    }
    LOG.warn("A function cannot be taken on yet: {}", Texts.rootMessage(why));
    close();
  }

  private void pass(Peer from, Line line, Runnable done) {
    String type = line.type();
    if (type.equals("leave")) {
      peers.letLeave(from, /* atOnce= */ line.flag("now"));
      done.run();
    } else if (type.equals("late")) {
      lateOutputs.keep(from, line, done);
    } else {
      RemoteRun run = from.runs.get(line.number("run"));
      if (run == null) {
        done.run();
      } else {
        run.hear(line, done);
      }
    }
  }
}
