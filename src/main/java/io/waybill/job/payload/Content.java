package io.waybill.job.payload;

import com.fasterxml.jackson.core.io.NumberInput;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;

/** Content is the same when the bytes are, or when both are the same JSON value. */
public final class Content {
  private Content() {}

  /** SHA-256 of the bytes. */
  public static byte[] digest(byte[] payload) {
    return sha256().digest(payload);
  }

  /**
   * A digest that ignores spacing, key order, escapes and the spelling of numbers. For bytes that
   * are not JSON it is {@link #digest}. Derived ids and pruned jobs keep it, so it must not change.
   */
  public static byte[] valueDigest(byte[] payload) {
    try {
      MessageDigest digest = sha256();
      add(digest, new JsonTape(payload, /* texts= */ true), 0);
      return digest.digest();
    } catch (IOException | NumberFormatException | ArithmeticException notJson) {
      return digest(payload);
    }
  }

  /** The ledger's function {@code digest_input} gives the same bytes. */
  private static void add(MessageDigest digest, JsonTape json, int token) throws IOException {
    char kind = json.kind(token);
    switch (kind) {
      case JsonTape.OBJECT -> {
        List<Integer> keys = json.keys(token);
        add(digest, kind, Integer.toString(keys.size()));
        for (int key : keys) {
          add(digest, json, key);
          add(digest, json, json.next(key));
        }
      }
      case JsonTape.ARRAY -> {
        int size = json.size(token);
        add(digest, kind, Integer.toString(size));
        for (int i = 0, at = json.next(token); i < size; i++, at = json.after(at)) {
          add(digest, json, at);
        }
      }
      case JsonTape.NUMBER ->
          add(
              digest,
              kind,
              canonical(NumberInput.parseBigDecimal(json.text(token).toString(), false)));
      default -> add(digest, kind, json.text(token));
    }
  }

  private static void add(MessageDigest digest, char kind, CharSequence text) {
    // As chars, because UTF-8 would turn every lone surrogate into the same question mark.
    ByteBuffer bytes = ByteBuffer.allocate(6 + 2 * Math.min(text.length(), 4096));
    bytes.putChar(kind).putInt(text.length());
    for (int i = 0; i < text.length(); i++) {
      if (!bytes.hasRemaining()) {
        digest.update(bytes.flip());
        bytes.clear();
      }
      bytes.putChar(text.charAt(i));
    }
    digest.update(bytes.flip());
  }

  /** Cuts zeros as text, because {@code stripTrailingZeros} divides once for each of them. */
  private static String canonical(BigDecimal number) {
    if (number.signum() == 0) {
      return "0";
    }
    String digits = number.unscaledValue().toString();
    int end = digits.length();
    while (digits.charAt(end - 1) == '0') {
      end--;
    }
    return digits.substring(0, end) + "e" + ((long) digits.length() - end - number.scale());
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
