package io.waybill.attempt.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.api.PermanentFailure;
import io.waybill.api.WaybillHeaders;
import io.waybill.job.Limits;
import io.waybill.job.payload.Format;
import io.waybill.job.payload.JsonCopy;
import io.waybill.job.retry.Unreadable;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.JsonTokens;
import io.waybill.runtime.text.Texts;
import io.waybill.runtime.text.Utf8;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.camel.CamelContext;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.InvalidPayloadException;
import org.apache.camel.Message;
import org.apache.camel.StreamCache;
import org.apache.camel.WrappedFile;
import org.apache.camel.component.jackson.JacksonDataFormat;
import org.apache.camel.support.DefaultExchange;
import org.apache.camel.support.ExchangeHelper;
import org.apache.camel.support.service.ServiceHelper;
import org.jspecify.annotations.Nullable;

/** Turns payloads into Camel bodies, and Camel bodies into payloads and results. */
public final class Bodies {
  private final JacksonDataFormat json = new JacksonDataFormat(Json.MAPPER, Object.class);

  public Bodies(CamelContext context) {
    json.setCamelContext(context);
    json.setContentTypeHeader(false);
    ServiceHelper.startService(json);
  }

  /** The body that a route sees. */
  public @Nullable Object read(Exchange exchange, Format format, byte[] payload) {
    try {
      Limits.checkSize("payload", payload.length);
      Object body =
          switch (format) {
            case JSON -> {
              JsonTokens.checkUtf8(payload);
              yield json.unmarshal(exchange, payload);
            }
            case TEXT -> decode(payload, UTF_8);
            // A step may write into its body, and the delivery still needs the bytes as they came.
            case BYTES -> payload.clone();
          };
      BodyOrigin.startAt(exchange, body);
      return body;
    } catch (CharacterCodingException e) {
      throw new Unreadable("the payload is not UTF-8 text");
    } catch (BadInput e) {
      throw new Unreadable(String.valueOf(e.getMessage()));
    } catch (Exception e) {
      throw new Unreadable("the payload is not JSON: " + Json.problem(e));
    }
  }

  /** A step's output as a body, in the same form whether or not it was just made. */
  public static @Nullable Object read(Value value) throws IOException {
    return value.isJson() ? Json.MAPPER.readValue(value.bytes(), Object.class) : value.bytes();
  }

  /** The body for a checkpoint: JSON, in which a stream or bytes are text, or else those bytes. */
  public Value value(Exchange exchange, String what) throws Exception {
    try {
      return writeValue(exchange, what);
    } catch (BadInput e) {
      // Another attempt would be paid for, and give the same.
      throw new PermanentFailure(String.valueOf(e.getMessage()));
    }
  }

  /** The same for something that is not the exchange's body. */
  public Value value(Exchange exchange, @Nullable Object content, String what) throws Exception {
    Exchange holder = new DefaultExchange(exchange.getContext());
    holder.setProperty(ExchangePropertyKey.CHARSET_NAME, ExchangeHelper.getCharsetName(exchange));
    holder.getMessage().setBody(content);
    return value(holder, what);
  }

  private Value writeValue(Exchange exchange, String what) throws Exception {
    Object body = exchange.getMessage().getBody();
    if (isBytes(body)) {
      byte[] bytes = bytes(exchange, what);
      // A stream has been used up.
      exchange
          .getMessage()
          .setBody(body instanceof InputStream || body instanceof Reader ? bytes : body);
      try {
        body = decode(bytes, body instanceof Reader ? UTF_8 : ExchangeHelper.getCharset(exchange));
      } catch (CharacterCodingException binary) {
        return new Value(bytes, false);
      }
    }
    return new Value(write(exchange, what, body), true);
  }

  /** A route's final body as a value: a stream or bytes become text, or Base64 if they are none. */
  public static @Nullable Object resultValue(Exchange exchange) throws Exception {
    Object body = exchange.getMessage().getBody();
    if (!isBytes(body)) {
      return body;
    }
    byte[] bytes = bytes(exchange, "result");
    try {
      return decode(bytes, body instanceof Reader ? UTF_8 : ExchangeHelper.getCharset(exchange));
    } catch (CharacterCodingException binary) {
      return Map.of("base64", Base64.getEncoder().encodeToString(bytes));
    }
  }

  /** {@code value} as JSON, refused as soon as it passes the limit. */
  public byte[] write(Exchange exchange, String what, @Nullable Object value) {
    ByteArrayOutputStream out =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void write(byte[] bytes, int offset, int length) {
            Limits.checkSize(what, (long) count + length);
            super.write(bytes, offset, length);
          }
        };
    try {
      json.marshal(exchange, value, out);
      return out.toByteArray();
    } catch (Exception e) {
      throw Texts.causes(e).stream()
          .filter(BadInput.class::isInstance)
          .map(BadInput.class::cast)
          .findFirst()
          .orElseGet(
              () -> new BadInput("the " + what + " cannot be written as JSON: " + Json.problem(e)));
    }
  }

  /** Whether the body is text or bytes already, and no object for Jackson to write. */
  public static boolean isWritten(Exchange exchange) {
    Object body = exchange.getMessage().getBody();
    return body instanceof CharSequence || isBytes(body);
  }

  /** Such a body as text. A stream can be read only once, so the text takes its place. */
  public static String text(Exchange exchange) throws InvalidPayloadException {
    Message message = exchange.getMessage();
    String text = message.getMandatoryBody(String.class);
    if (message.getBody() instanceof InputStream || message.getBody() instanceof Reader) {
      message.setBody(text);
    }
    return text;
  }

  /** The payload for a submit or a publish. Text for a JSON queue must itself be JSON. */
  public byte[] payload(Exchange exchange, Format format) throws Exception {
    Object body = exchange.getMessage().getBody();
    if (!isWritten(exchange)) {
      return write(exchange, "payload", body);
    }
    byte[] bytes =
        body instanceof CharSequence ? Utf8.bytes(body.toString()) : bytes(exchange, "payload");
    Limits.checkSize("payload", bytes.length);
    if (format == Format.TEXT && !Utf8.isValid(bytes)) {
      throw new BadInput("the body is not UTF-8 text; convert it, or give the queue format=bytes");
    } else if (format != Format.JSON) {
      return bytes;
    }
    try {
      return JsonCopy.of(bytes);
    } catch (IOException | NumberFormatException e) {
      throw new BadInput(
          "the body is not JSON: "
              + Json.problem(e)
              + "; send an object or JSON text, or give the queue format=text");
    }
  }

  /** {@code CamelWaybillHeaders} as JSON, or null if it is absent or empty. */
  public @Nullable String headers(Exchange exchange) {
    Map<?, ?> headers = exchange.getMessage().getHeader(WaybillHeaders.HEADERS, Map.class);
    if (headers == null || headers.isEmpty()) {
      return null;
    }
    byte[] written = write(exchange, "map of headers", headers);
    if (written.length > Limits.MAX_HEADER_BYTES) {
      throw new BadInput(WaybillHeaders.HEADERS + " is larger than the limit of 64 KiB");
    }
    return new String(written, UTF_8);
  }

  public static Map<String, Object> readHeaders(@Nullable String headers) throws IOException {
    return headers == null
        ? new LinkedHashMap<>()
        : Json.MAPPER.readerForMapOf(Object.class).readValue(headers);
  }

  private static boolean isBytes(@Nullable Object body) {
    return body instanceof byte[]
        || body instanceof InputStream
        || body instanceof Reader
        || body instanceof StreamCache
        || body instanceof ByteBuffer
        || body instanceof WrappedFile
        || body instanceof File
        || body instanceof Path;
  }

  private static byte[] bytes(Exchange exchange, String what) throws Exception {
    if (exchange.getMessage().getBody() instanceof StreamCache cache) {
      cache.reset();
    }
    try (InputStream stream = exchange.getMessage().getMandatoryBody(InputStream.class)) {
      byte[] bytes = stream.readNBytes(Limits.MAX_BYTES + 1);
      Limits.checkSize(what, bytes.length);
      return bytes;
    }
  }

  private static String decode(byte[] bytes, Charset charset) throws CharacterCodingException {
    return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
  }
}
