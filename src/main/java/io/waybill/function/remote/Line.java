package io.waybill.function.remote;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.waybill.job.Limits;
import io.waybill.job.payload.Footprint;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import java.io.IOException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One message: a head, and after a tab perhaps a value. Both are JSON. The value is the user's and
 * is read later, so that a bad one fails its own job and not the connection.
 */
public final class Line {
  private static final int MAX_HEAD_BYTES = 64 * 1024;

  /** A model call's options travel beside its request. */
  public static final int MAX_BYTES = Limits.MAX_BYTES + 1024 * 1024;

  private final JsonNode head;
  private final byte[] value;

  private Line(JsonNode head, byte[] value) {
    this.head = head;
    this.value = value;
  }

  /** {@code line} has no line break. */
  static Line read(byte[] line) {
    int tab = 0;
    while (tab < line.length && line[tab] != '\t') {
      if (++tab > MAX_HEAD_BYTES) {
        throw new BadInput("a message's head is larger than the limit of 64 KiB");
      }
    }
    try {
      return new Line(
          Json.MAPPER.readTree(line, 0, tab),
          Arrays.copyOfRange(line, Math.min(tab + 1, line.length), line.length));
    } catch (IOException e) {
      throw new BadInput("a message's head is not JSON: " + Json.problem(e));
    }
  }

  static ObjectNode head(String type) {
    return Json.MAPPER.createObjectNode().put("type", type);
  }

  static byte[] write(ObjectNode head, byte @Nullable [] value) {
    byte[] first;
    try {
      first = Json.MAPPER.writeValueAsBytes(head);
    } catch (IOException e) {
      throw new IllegalStateException(e);
    }
    byte[] line = Arrays.copyOf(first, first.length + 2 + (value == null ? 0 : value.length));
    if (value != null) {
      System.arraycopy(value, 0, line, first.length + 1, value.length);
    }
    // In JSON these can stand only between tokens, as they do in a signal that someone has typed.
    for (int i = 0; i < line.length; i++) {
      if (line[i] == '\n' || line[i] == '\t') {
        line[i] = ' ';
      }
    }
    line[first.length] = '\t';
    line[line.length - 1] = '\n';
    return line;
  }

  String type() {
    return text("type");
  }

  boolean has(String field) {
    return head.hasNonNull(field);
  }

  String text(String field) {
    String text = head.path(field).textValue();
    if (text == null) {
      throw new BadInput("a message lacks the text '" + field + "'");
    }
    return text;
  }

  long number(String field) {
    JsonNode number = head.path(field);
    if (!number.isIntegralNumber() || !number.canConvertToLong()) {
      throw new BadInput("a message lacks the whole number '" + field + "'");
    }
    return number.longValue();
  }

  boolean flag(String field) {
    return head.path(field).booleanValue();
  }

  byte[] value() {
    return value;
  }

  /** The value as a tree. {@code what} names it in a refusal. */
  JsonNode tree(String what) {
    String tooLarge = Footprint.problem(what, Footprint.ofJson(value));
    if (tooLarge != null) {
      throw new BadInput(tooLarge);
    }
    try {
      return Json.MAPPER.readValue(value, JsonNode.class);
    } catch (IOException e) {
      throw new BadInput("the " + what + " cannot be read as JSON: " + Json.problem(e));
    }
  }
}
