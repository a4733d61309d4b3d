package io.waybill.job;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Map;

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
      JsonNode value = Json.MAPPER.readTree(payload);
      if (value.isMissingNode()) {
        return digest(payload);
      }
      MessageDigest digest = sha256();
      add(digest, value);
      return digest.digest();
    } catch (IOException | NumberFormatException | ArithmeticException notJson) {
      return digest(payload);
    }
  }

  private static void add(MessageDigest digest, JsonNode value) {
    if (value.isObject()) {
      add(digest, '{', Integer.toString(value.size()));
      value.properties().stream()
          .sorted(Map.Entry.comparingByKey())
          .forEach(
              field -> {
                add(digest, ':', field.getKey());
                add(digest, field.getValue());
              });
    } else if (value.isArray()) {
      add(digest, '[', Integer.toString(value.size()));
      value.forEach(element -> add(digest, element));
    } else if (value.isNumber()) {
      add(digest, '#', canonical(value.decimalValue()));
    } else {
      add(digest, value.isTextual() ? '"' : '!', value.asText());
    }
  }

  private static void add(MessageDigest digest, char kind, String text) {
    // As chars, because UTF-8 would turn every lone surrogate into the same question mark.
    ByteBuffer bytes = ByteBuffer.allocate(6 + 2 * text.length());
    bytes.putChar(kind).putInt(text.length()).asCharBuffer().put(text);
    digest.update(bytes.array());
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
