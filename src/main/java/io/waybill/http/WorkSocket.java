package io.waybill.http;

import io.vertx.core.Context;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.parsetools.RecordParser;
import io.waybill.function.remote.Connection;
import io.waybill.function.remote.Grant;
import io.waybill.function.remote.Line;
import io.waybill.function.remote.RemoteFunctions;
import io.waybill.function.remote.Wire;
import java.util.ArrayList;
import java.util.List;

/** The WebSocket of a process that runs functions. Its messages form one stream of lines. */
final class WorkSocket implements Wire {
  /** Also the most that the server takes in one frame. */
  private static final int FRAME_BYTES = 64 * 1024;

  private final ServerWebSocket socket;
  private final Context eventLoop;
  private final RecordParser lines;
  private List<byte[]> unsent = new ArrayList<>();

  private WorkSocket(ServerWebSocket socket, Context eventLoop) {
    this.socket = socket;
    this.eventLoop = eventLoop;
    lines = RecordParser.newDelimited("\n").maxRecordSize(Line.MAX_BYTES);
  }

  /** On the socket's event loop. */
  static void serve(
      ServerWebSocket socket, Context eventLoop, RemoteFunctions functions, Grant grant) {
    WorkSocket wire = new WorkSocket(socket, eventLoop);
    Connection connection = functions.connect(wire, grant);
    wire.lines.handler(line -> connection.hear(line.getBytes()));
    wire.lines.exceptionHandler(
        tooLong -> connection.refuse("a message is larger than the limit of 17 MiB"));
    socket.handler(
        bytes -> {
          connection.heard();
          if (!connection.isClosed()) {
            wire.lines.handle(bytes);
          }
        });
    socket.pongHandler(any -> connection.heard());
    socket.exceptionHandler(broken -> connection.close());
    socket.closeHandler(none -> connection.close());
  }

  /** The lines that gather until the event loop's next turn go out in one write. */
  @Override
  public synchronized void send(byte[] line) {
    if (unsent.isEmpty()) {
      later(this::flush);
    }
    unsent.add(line);
  }

  @Override
  public void ping() {
    later(
        () -> {
          if (!socket.isClosed()) {
            var unused = socket.writePing(Buffer.buffer());
          }
        });
  }

  @Override
  public void pause() {
    lines.pause();
    socket.pause();
  }

  @Override
  public void resume() {
    // Not before the caller has dealt with the line that it holds.
    later(
        () -> {
          socket.resume();
          lines.resume();
        });
  }

  @Override
  public void later(Runnable task) {
    eventLoop.runOnContext(none -> task.run());
  }

  @Override
  public void close() {
    later(
        () -> {
          flush();
          var unused = socket.close();
        });
  }

  private void flush() {
    List<byte[]> all;
    synchronized (this) {
      all = unsent;
      unsent = new ArrayList<>();
    }
    Buffer joined = Buffer.buffer(all.stream().mapToInt(line -> line.length).sum());
    all.forEach(joined::appendBytes);
    for (int at = 0; at < joined.length() && !socket.isClosed(); at += FRAME_BYTES) {
      var unused =
          socket.writeBinaryMessage(joined.slice(at, Math.min(at + FRAME_BYTES, joined.length())));
    }
  }
}
