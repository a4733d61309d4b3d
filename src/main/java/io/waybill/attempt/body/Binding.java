package io.waybill.attempt.body;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.annotation.JsonDeserialize;
import com.fasterxml.jackson.databind.cfg.CoercionAction;
import com.fasterxml.jackson.databind.cfg.CoercionInputShape;
import com.fasterxml.jackson.databind.exc.InvalidDefinitionException;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.node.TextNode;
import com.fasterxml.jackson.databind.type.LogicalType;
import io.waybill.api.PermanentFailure;
import io.waybill.ledger.checkpoints.CheckpointLedger.Value;
import io.waybill.runtime.text.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.reflect.Type;
import java.util.Collection;
import java.util.Map;
import java.util.function.Function;
import org.apache.camel.Exchange;
import org.apache.camel.StreamCache;
import org.apache.camel.component.jackson.JacksonDataFormat;
import org.jspecify.annotations.Nullable;

/** Reads a job's JSON, parsed or as text, into a user's own record or class. */
public final class Binding {
  /** It loses nothing silently: no fraction is cut off, and no absent number becomes 0. */
  private static final ObjectMapper MAPPER = strict();

  private Binding() {}

  private static ObjectMapper strict() {
    ObjectMapper mapper =
        Json.MAPPER
            .copy()
            .registerModule(new SimpleModule().setDeserializerModifier(new WholeNumbers()))
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .disable(DeserializationFeature.ACCEPT_FLOAT_AS_INT)
            .enable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
            .enable(DeserializationFeature.FAIL_ON_NUMBERS_FOR_ENUMS);
    mapper
        .coercionConfigFor(LogicalType.Boolean)
        .setCoercion(CoercionInputShape.Integer, CoercionAction.Fail);
    return mapper;
  }

  /** Jackson's caches would keep a bundle loaded after it has left. */
  public static void forgetClasses() {
    MAPPER.clearCaches();
    Json.MAPPER.clearCaches();
  }

  public static JavaType type(Type type) {
    return MAPPER.constructType(type);
  }

  /** Whether {@code value} is JSON in one of the forms that steps leave it in. */
  static boolean isJson(Object value) {
    return value instanceof Map
        || value instanceof Collection
        || value instanceof String
        || value instanceof Number
        || value instanceof Boolean
        || value instanceof JsonNode
        || value instanceof byte[]
        || value instanceof StreamCache;
  }

  /** Whether {@code type} is a user's, or a collection or array of one. */
  static boolean isUsers(JavaType type) {
    Class<?> raw = type.getRawClass();
    if (raw.isArray() || raw.getName().startsWith("java.")) {
      return type.isContainerType() && isUsers(type.getContentType());
    }
    ClassLoader loader = raw.getClassLoader();
    return loader != null
        && !loader.equals(ClassLoader.getPlatformClassLoader())
        && !raw.getName().startsWith("org.apache.camel.")
        && !raw.getName().startsWith("com.fasterxml.jackson.")
        && (!type.isAbstract()
            || raw.isAnnotationPresent(JsonTypeInfo.class)
            || raw.isAnnotationPresent(JsonDeserialize.class));
  }

  /** Throws what {@link BodyOrigin} makes of a value that does not fit. */
  static Object read(Exchange exchange, @Nullable Object value, JavaType type) {
    Function<String, RuntimeException> misfit =
        fault -> BodyOrigin.of(exchange).reject(value, fault);
    Object read;
    try {
      read = read(exchange, tree(value), type, misfit);
    } catch (IOException e) {
      throw misfit.apply(doesNotFit(type, "it is not JSON"));
    }
    if (read == null) {
      throw misfit.apply(doesNotFit(type, "it is null"));
    }
    return read;
  }

  /** Null stays null. {@code misfit} is told how any other value "does not fit". */
  public static @Nullable Object read(
      Exchange exchange, JsonNode json, JavaType type, Function<String, RuntimeException> misfit) {
    try {
      return json.isNull() && !type.isPrimitive() ? null : bind(exchange, json, type);
    } catch (InvalidDefinitionException e) {
      throw new PermanentFailure(
          "Jackson cannot make %s; use a record, or a class with a constructor that takes nothing: %s"
              .formatted(name(e.getType() == null ? type : e.getType()), Json.problem(e)));
    } catch (IOException e) {
      throw misfit.apply(doesNotFit(type, Misfit.describe(e, json)));
    }
  }

  /**
   * {@link #input} for a body as it is recorded. An object or an array is parsed only once, and a
   * function that takes a {@link Value} gets it unread.
   */
  public static @Nullable Object recordedInput(Exchange exchange, Value value, JavaType type)
      throws IOException {
    if (type.hasRawClass(Value.class)) {
      return value;
    }
    boolean isStructure = value.isJson() && (value.bytes()[0] == '{' || value.bytes()[0] == '[');
    return isStructure && (isUsers(type) || type.isContainerType())
        ? read(exchange, value.bytes(), type)
        : input(exchange, Bodies.read(value), type);
  }

  /**
   * A body as a function's input, by the rules for a typed step: text or bytes are read as JSON
   * where the type is not one that they are themselves.
   */
  public static @Nullable Object input(Exchange exchange, @Nullable Object body, JavaType type) {
    if (type.hasRawClass(Void.class)) {
      return null;
    } else if (type.isJavaLangObject()
        || (!type.isContainerType() && type.getRawClass().isInstance(body))) {
      return body;
    } else if (type.hasRawClass(byte[].class)
        && (body instanceof String || body instanceof byte[])) {
      return body instanceof String text ? text.getBytes(UTF_8) : body;
    } else if (body instanceof String text
        && !type.isContainerType()
        && (type.isEnumType() || !isUsers(type))) {
      return read(exchange, TextNode.valueOf(text), type);
    }
    return read(exchange, body, type);
  }

  private static String doesNotFit(JavaType type, String fault) {
    return "does not fit " + name(type) + ": " + fault;
  }

  /** camel-jackson's data format takes a class, and so cannot be told of a list's elements. */
  private static @Nullable Object bind(Exchange exchange, JsonNode json, JavaType type)
      throws IOException {
    if (type.hasGenericTypes()) {
      return MAPPER.treeToValue(json, type);
    }
    try {
      return new JacksonDataFormat(MAPPER, type.getRawClass()).unmarshal(exchange, json);
    } catch (IOException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }

  private static JsonNode tree(@Nullable Object value) throws IOException {
    if (value instanceof StreamCache stream) {
      ByteArrayOutputStream bytes = new ByteArrayOutputStream();
      stream.reset();
      stream.writeTo(bytes);
      stream.reset();
      return tree(bytes.toByteArray());
    } else if (value instanceof byte[] bytes) {
      return Json.MAPPER.readValue(bytes, JsonNode.class);
    } else if (value instanceof String text) {
      return Json.readFenced(text);
    }
    return Json.MAPPER.valueToTree(value);
  }

  private static String name(JavaType type) {
    return type.isArrayType()
        ? name(type.getContentType()) + "[]"
        : type.toCanonical().replaceAll("[\\w.]*[.$]", "");
  }
}
