package io.waybill.job.payload;

import org.jspecify.annotations.Nullable;

/** About how much heap a payload takes at its peak, from being read until its result is stored. */
public final class Footprint {
  /** The bytes, the parser's buffers, the strings, and as much again for a result. */
  private static final int PER_BYTE = 6;

  /** An empty map is three bytes of JSON, and sixty of heap. */
  private static final int PER_VALUE = 64;

  private static final int MIB = 1024 * 1024;

  private Footprint() {}

  /** Of text or bytes, which are not parsed. */
  public static long ofBytes(long length) {
    return PER_BYTE * length;
  }

  /** Of JSON that is read into maps and lists. It need not be valid. */
  public static long ofJson(byte[] json) {
    long values = 0;
    boolean inString = false;
    for (int i = 0; i < json.length; i++) {
      byte next = json[i];
      if (next == '"') {
        inString = !inString;
      } else if (inString) {
        i += next == '\\' ? 1 : 0;
      } else if (next == ',' || next == ':' || next == '{' || next == '[') {
        values++;
      }
    }
    return ofBytes(json.length) + PER_VALUE * values;
  }

  /** The most that one job may take: half of this JVM's heap. */
  public static long limit() {
    return Runtime.getRuntime().maxMemory() / 2;
  }

  /** Why the {@code what} with this footprint cannot be read here, or null if it can. */
  public static @Nullable String problem(String what, long footprint) {
    return footprint <= limit()
        ? null
        : ("the %s needs about %d MiB of memory, and the limit is half of the worker's heap, %d MiB;"
                + " raise -Xmx and replay the job")
            .formatted(what, footprint / MIB, limit() / MIB);
  }
}
