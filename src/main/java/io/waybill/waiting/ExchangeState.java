package io.waybill.waiting;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import io.waybill.api.PermanentFailure;
import io.waybill.api.WaybillHeaders;
import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.body.Bodies;
import io.waybill.job.Limits;
import io.waybill.job.payload.Footprint;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.Texts;
import java.io.ByteArrayOutputStream;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An exchange's body, headers, variables and properties, as a parked job keeps them: a JSON array
 * of a kind, a name and a value for each. The value is JSON text in a string, or Base64 for bytes.
 */
final class ExchangeState {
  private static final Logger LOG = LoggerFactory.getLogger(ExchangeState.class);
  private static final Pattern CREDENTIAL =
      Pattern.compile(
          "(?i).*(authorization|cookie|password|passwd|passphrase|secret(?!ar)|credential|(api|access|private|subscription)[-_.]?key"
              + "|(access|auth|api|bearer|refresh|session|security|csrf|private)[-_.]?token).*|(.*[-_.:])?token");
  private static final Pattern CAMELS =
      Pattern.compile(
          "(header:[^.]*\\.)?(Camel(?!Waybill)|org\\.apache\\.camel\\.|breadcrumbId$|tracing\\.|OpenTracing\\.).*");

  /** The headers that each attempt sets for itself, as it does all of Waybill's properties. */
  private static final Set<String> OF_AN_ATTEMPT =
      Set.of(WaybillHeaders.ATTEMPT, WaybillHeaders.JOB_ID, WaybillHeaders.QUEUE);

  private final Bodies bodies;
  private final Set<String> mentioned = ConcurrentHashMap.newKeySet();

  ExchangeState(Bodies bodies) {
    this.bodies = bodies;
  }

  /** A value that cannot be kept is a permanent failure that names it. */
  byte[] capture(Exchange exchange, boolean withBody) throws Exception {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (JsonGenerator json = Json.MAPPER.createGenerator(out)) {
      json.writeStartArray();
      if (withBody) {
        write(json, exchange, "body", "", exchange.getMessage().getBody());
      }
      writeAll(json, exchange, "header", exchange.getMessage().getHeaders());
      writeAll(json, exchange, "variable", exchange.getVariables());
      writeAll(json, exchange, "property", exchange.getProperties());
      json.writeEndArray();
    }
    if (out.size() > Limits.MAX_BYTES) {
      throw new PermanentFailure(
          "the body, headers, variables and properties at the wait are together larger than the limit of 16 MiB");
    }
    return out.toByteArray();
  }

  static void restore(byte[] state, Exchange exchange, ReplyRoom room) throws Exception {
    try (JsonParser json = Json.MAPPER.createParser(state)) {
      json.nextToken();
      for (String kind; (kind = json.nextTextValue()) != null; ) {
        String name = json.nextTextValue();
        json.nextToken();
        Object value =
            kind.endsWith(" bytes") ? json.getBinaryValue() : parse(json.getText(), room);
        switch (kind.replace(" bytes", "")) {
          case "body" -> exchange.getMessage().setBody(value);
          case "header" -> exchange.getMessage().setHeader(name, value);
          case "variable" -> exchange.setVariable(name, value);
          default -> exchange.setProperty(name, value);
        }
      }
    }
  }

  /** JSON text as a value, once there is room for its maps and lists. */
  static @Nullable Object parse(String text, ReplyRoom room) throws Exception {
    byte[] json = text.getBytes(UTF_8);
    room.grow(Footprint.ofJson(json) - Footprint.ofBytes(json.length));
    return Json.MAPPER.readValue(json, Object.class);
  }

  private void writeAll(
      JsonGenerator json, Exchange exchange, String kind, Map<String, Object> entries)
      throws Exception {
    for (Map.Entry<String, Object> entry : entries.entrySet()) {
      String name = entry.getKey();
      boolean waybills = kind.equals("property") && name.startsWith("CamelWaybill");
      if (waybills || OF_AN_ATTEMPT.contains(name) || CAMELS.matcher(name).matches()) {
        continue;
      }
      if (!CREDENTIAL.matcher(name).matches()) {
        write(json, exchange, kind, name, entry.getValue());
      } else if (mentioned.size() < 100 && mentioned.add(kind + name)) {
        LOG.info(
            "The {} {} looks like a credential, and is not kept across a wait; set it again after the wait",
            kind,
            Texts.oneLine(name));
      }
    }
  }

  private void write(
      JsonGenerator json, Exchange exchange, String kind, String name, @Nullable Object content)
      throws Exception {
    Value value =
        content instanceof byte[] bytes
            ? new Value(bytes, false)
            : bodies.value(
                exchange,
                content,
                kind + (name.isEmpty() ? "" : " '" + name + "'") + " at the wait");
    json.writeString(value.isJson() ? kind : kind + " bytes");
    json.writeString(name);
    if (value.isJson()) {
      json.writeUTF8String(value.bytes(), 0, value.bytes().length);
    } else {
      json.writeBinary(value.bytes());
    }
  }
}
