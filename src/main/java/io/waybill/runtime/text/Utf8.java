package io.waybill.runtime.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;

/** Strict UTF-8, where Java would replace what does not fit. */
public final class Utf8 {
  private Utf8() {}

  /** Whether {@code bytes} are well-formed UTF-8. It makes no copy of them. */
  public static boolean isValid(byte[] bytes) {
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer discarded = CharBuffer.allocate(512);
    CoderResult result;
    do {
      result = decoder.decode(in, discarded.clear(), true);
    } while (result.isOverflow());
    return !result.isError();
  }

  /** {@code text} as UTF-8. {@code getBytes} alone would put a question mark for what it cannot. */
  public static byte[] bytes(String text) {
    if (text.codePoints().anyMatch(Texts::isLoneSurrogate)) {
      throw new BadInput("the text holds half of a surrogate pair, which UTF-8 cannot");
    }
    return text.getBytes(UTF_8);
  }
}
