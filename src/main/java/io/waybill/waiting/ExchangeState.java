package io.waybill.waiting;

import static io.waybill.job.payload.SavedEntry.BODY;
import static io.waybill.job.payload.SavedEntry.BYTES;
import static io.waybill.job.payload.SavedEntry.JSON;
import static io.waybill.job.payload.SavedEntry.TEXT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.api.PermanentFailure;
import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.body.Bodies;
import io.waybill.camel.ClaimChecks;
import io.waybill.job.Limits;
import io.waybill.job.payload.SavedEntry;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.runtime.text.Json;
import java.io.ByteArrayOutputStream;
import java.util.Map;
import java.util.Objects;
import org.apache.camel.Exchange;
import org.apache.camel.support.DefaultExchange;
import org.jspecify.annotations.Nullable;

/** An exchange as a parked job keeps it: a {@link SavedEntry} for each of its values. */
final class ExchangeState {
  /** The property in which a job that goes on at its step gets back the ids of its calls. */
  static final String CALL_IDS = "CamelWaybillCallIds";

  private static final byte HEADER = 'h';
  private static final byte VARIABLE = 'v';
  private static final byte PROPERTY = 'p';

  /** These two are claim checks, whose bytes are the state of another exchange. */
  private static final byte PUSHED = 's';

  private static final byte KEYED = 'k';

  private final Bodies bodies;

  ExchangeState(Bodies bodies) {
    this.bodies = bodies;
  }

  /** A value that cannot be kept is a permanent failure that names it. */
  byte[] capture(Exchange exchange, boolean withBody, byte @Nullable [] callIds) throws Exception {
    ByteArrayOutputStream out = entries(exchange, withBody, "at the wait");
    if (callIds != null) {
      write(out, PROPERTY, BYTES, CALL_IDS, callIds);
    }
    for (ClaimChecks.Entry claim : ClaimChecks.of(exchange)) {
      write(
          out,
          claim.key() == null ? PUSHED : KEYED,
          BYTES,
          Objects.toString(claim.key(), ""),
          entries(claim.exchange(), /* withBody= */ true, "in a claim check at the wait")
              .toByteArray());
    }
    return out.toByteArray();
  }

  static void restore(byte[] state, Exchange exchange, ReplyRoom room) throws Exception {
    for (SavedEntry entry : SavedEntry.all(state)) {
      byte part = entry.part();
      byte form = entry.form();
      String name = entry.name();
      byte[] bytes = entry.value();
      if (part == PUSHED || part == KEYED) {
        Exchange claim = new DefaultExchange(exchange.getContext());
        restore(bytes, claim, room);
        ClaimChecks.add(exchange, new ClaimChecks.Entry(part == KEYED ? name : null, claim));
      } else if (form == JSON) {
        set(exchange, part, name, parse(bytes, room));
      } else {
        set(exchange, part, name, form == TEXT ? new String(bytes, UTF_8) : bytes);
      }
    }
  }

  /** JSON text as a value, once there is room for its maps and lists. */
  static @Nullable Object parse(String text, ReplyRoom room) throws Exception {
    return parse(text.getBytes(UTF_8), room);
  }

  private static @Nullable Object parse(byte[] json, ReplyRoom room) throws Exception {
    room.growToParse(json);
    return Json.MAPPER.readValue(json, Object.class);
  }

  private static void set(Exchange exchange, byte part, String name, @Nullable Object value) {
    switch (part) {
      case BODY -> exchange.getMessage().setBody(value);
      case HEADER -> exchange.getMessage().setHeader(name, value);
      case VARIABLE -> exchange.setVariable(name, value);
      default -> exchange.setProperty(name, value);
    }
  }

  private ByteArrayOutputStream entries(Exchange exchange, boolean withBody, String where)
      throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    if (withBody) {
      writeValue(out, exchange, BODY, "", exchange.getMessage().getBody(), "body " + where);
    }
    writeAll(out, exchange, HEADER, KeptEntries.headers(exchange), "header '%s' " + where);
    writeAll(out, exchange, VARIABLE, KeptEntries.variables(exchange), "variable '%s' " + where);
    writeAll(out, exchange, PROPERTY, KeptEntries.properties(exchange), "property '%s' " + where);
    return out;
  }

  private void writeAll(
      ByteArrayOutputStream out,
      Exchange exchange,
      byte part,
      Map<String, Object> entries,
      String what)
      throws Exception {
    for (Map.Entry<String, Object> entry : entries.entrySet()) {
      String name = entry.getKey();
      writeValue(out, exchange, part, name, entry.getValue(), what.replace("%s", name));
    }
  }

  private void writeValue(
      ByteArrayOutputStream out,
      Exchange exchange,
      byte part,
      String name,
      @Nullable Object content,
      String what)
      throws Exception {
    if (content instanceof byte[] bytes) {
      write(out, part, BYTES, name, bytes);
    } else if (content instanceof String text && UTF_8.newEncoder().canEncode(text)) {
      write(out, part, TEXT, name, text.getBytes(UTF_8));
    } else {
      Value value = bodies.value(exchange, content, what);
      write(out, part, value.isJson() ? JSON : BYTES, name, value.bytes());
    }
  }

  private static void write(
      ByteArrayOutputStream out, byte part, byte form, String name, byte[] value) {
    SavedEntry entry = new SavedEntry(part, form, name, value);
    if (out.size() + entry.size() > Limits.MAX_BYTES) {
      throw new PermanentFailure(
          "the body, headers, variables, properties and claim checks at the wait are together larger than the limit of 16 MiB");
    }
    entry.writeTo(out);
  }
}
