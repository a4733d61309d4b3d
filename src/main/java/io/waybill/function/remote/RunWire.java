package io.waybill.function.remote;

import com.fasterxml.jackson.databind.node.ObjectNode;
import org.jspecify.annotations.Nullable;

/** The messages of one run. They go only over the connection on which it started. */
final class RunWire {
  final long run;
  private volatile @Nullable Wire wire;

  RunWire(long run, Wire wire) {
    this.run = run;
    this.wire = wire;
  }

  ObjectNode head(String type) {
    return Line.head(type).put("run", run);
  }

  void send(ObjectNode head, byte @Nullable [] value) {
    Wire now = wire;
    if (now != null) {
      now.send(Line.write(head, value));
    }
  }

  void lose() {
    wire = null;
  }

  boolean isLost() {
    return wire == null;
  }
}
