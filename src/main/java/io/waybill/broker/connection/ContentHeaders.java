package io.waybill.broker.connection;

import com.rabbitmq.client.MalformedFrameException;
import io.waybill.runtime.text.Utf8;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Mends a message's encoded properties where the broker accepts more than the client does. */
final class ContentHeaders {
  /** After the class, the weight and the body's size. */
  private static final int FLAGS_AT = 12;

  private static final int CONTENT_TYPE = 0x8000;
  private static final int HEADERS = 0x2000;
  private static final int DELIVERY_MODE = 0x1000;
  private static final int PRIORITY = 0x0800;
  private static final int MESSAGE_ID = 0x0080;
  private static final int MORE_FLAGS = 0x0001;

  private ContentHeaders() {}

  /** Works in place, and moves no byte. The broker has checked the lengths. */
  static void makeDecodable(byte[] header) throws MalformedFrameException {
    ByteBuffer in = ByteBuffer.wrap(header).position(FLAGS_AT);
    int flags = in.getShort();
    // RabbitMQ 3.10 ignores this flag and passes it on, and the client refuses it.
    in.putShort(FLAGS_AT, (short) (flags & ~MORE_FLAGS));
    // The properties that are present follow in the order of their flags.
    for (int flag = CONTENT_TYPE; flag >= MESSAGE_ID; flag >>= 1) {
      switch (flags & flag) {
        case 0 -> {}
        case HEADERS -> values(in, /* named= */ true, 1);
        case DELIVERY_MODE, PRIORITY -> skip(in, 1);
        case MESSAGE_ID -> markIfNotText(header, in);
        default -> skipShortString(in);
      }
    }
  }

  /**
   * The client reads all bytes that are not UTF-8 as one character, so two ids could become one and
   * a job be taken for a duplicate. With NULs in their place, the id is refused.
   */
  private static void markIfNotText(byte[] header, ByteBuffer in) throws MalformedFrameException {
    int from = in.position() + 1;
    skipShortString(in);
    if (!Utf8.isValid(Arrays.copyOfRange(header, from, in.position()))) {
      for (int at = from; at < in.position(); at++) {
        header[at] = (byte) Math.max(0, header[at]);
      }
    }
  }

  /** Walks a table, whose values are named, or an array. Its values lie at {@code depth}. */
  private static void values(ByteBuffer in, boolean named, int depth)
      throws MalformedFrameException {
    int length = in.getInt();
    int end = in.position() + length;
    while (in.position() < end) {
      if (named) {
        skipShortString(in);
      }
      int typeAt = in.position();
      byte type = in.get();
      switch (type) {
        case 'F', 'A' -> {
          if (depth <= Headers.MAX_DEPTH) {
            values(in, type == 'F', depth + 1);
          } else {
            // A byte array is laid out alike, and the client does not look into it.
            in.put(typeAt, (byte) 'x');
            skip(in, in.getInt());
          }
        }
        case 'L' -> {
          // RabbitMQ 3.10 passes this on, and the client knows a long only by its other letter.
          in.put(typeAt, (byte) 'l');
          skip(in, 8);
        }
        case 'S', 'x' -> skip(in, in.getInt());
        case 'V' -> {}
        case 't', 'b', 'B' -> skip(in, 1);
        case 's', 'u' -> skip(in, 2);
        case 'I', 'i', 'f' -> skip(in, 4);
        case 'D' -> skip(in, 5);
        case 'l', 'd', 'T' -> skip(in, 8);
        default -> throw new MalformedFrameException("a header has the unknown type " + type);
      }
    }
  }

  private static void skipShortString(ByteBuffer in) throws MalformedFrameException {
    skip(in, Byte.toUnsignedInt(in.get()));
  }

  private static void skip(ByteBuffer in, int bytes) throws MalformedFrameException {
    if (bytes < 0 || bytes > in.remaining()) {
      throw new MalformedFrameException("a header is longer than its frame");
    }
    in.position(in.position() + bytes);
  }
}
