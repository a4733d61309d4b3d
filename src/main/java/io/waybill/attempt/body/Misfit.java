package io.waybill.attempt.body;

import com.fasterxml.jackson.core.exc.InputCoercionException;
import com.fasterxml.jackson.databind.JsonMappingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.exc.InvalidTypeIdException;
import com.fasterxml.jackson.databind.exc.MismatchedInputException;
import com.fasterxml.jackson.databind.exc.ValueInstantiationException;
import com.fasterxml.jackson.databind.util.ClassUtil;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.Texts;
import java.io.IOException;
import java.math.BigInteger;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/**
 * Says which field does not fit, and why. Jackson's own messages quote the value, so none is used.
 */
final class Misfit {
  /** A map's key is part of the path, and can be of any length. */
  private static final int LONGEST_NAME = 60;

  private Misfit() {}

  static String describe(IOException failure, JsonNode json) {
    StringBuilder path = new StringBuilder();
    JsonNode at = json;
    if (failure instanceof JsonMappingException mapping) {
      for (JsonMappingException.Reference step : mapping.getPath()) {
        String field = step.getFieldName();
        if (field == null) {
          path.append('[').append(step.getIndex()).append(']');
          at = at.path(step.getIndex());
        } else {
          path.append(path.isEmpty() ? "" : ".")
              .append(field, 0, Math.min(field.length(), LONGEST_NAME));
          at = at.path(field);
        }
      }
    }
    Throwable cause = failure.getCause();
    if (failure instanceof ValueInstantiationException && cause != null) {
      // The user's own constructor, in the user's own words.
      return Texts.oneLine((path.isEmpty() ? "" : path + ": ") + Texts.rootMessage(cause));
    }
    return Texts.oneLine((path.isEmpty() ? "it" : path) + " " + fault(failure, at));
  }

  private static String fault(IOException failure, JsonNode value) {
    if (value.isMissingNode()) {
      return "is missing";
    } else if (value.isNull()) {
      return "is null";
    } else if (Texts.causes(failure).stream().anyMatch(InputCoercionException.class::isInstance)) {
      return "is out of range";
    } else if (failure instanceof InvalidTypeIdException) {
      return "names no known subtype";
    } else if (failure instanceof MismatchedInputException mismatch
        && mismatch.getTargetType() != null) {
      return "must be " + wanted(mismatch.getTargetType());
    }
    return failure.getCause() instanceof RuntimeException ofASetter
        ? "was refused: " + Texts.rootMessage(ofASetter)
        : "cannot be read";
  }

  private static String wanted(Class<?> declared) {
    Class<?> type = declared.isPrimitive() ? ClassUtil.wrapperType(declared) : declared;
    if (type.isEnum()) {
      return "one of " + Json.MAPPER.valueToTree(type.getEnumConstants());
    } else if (List.of(Byte.class, Short.class, Integer.class, Long.class, BigInteger.class)
        .contains(type)) {
      return "a whole number";
    } else if (Number.class.isAssignableFrom(type)) {
      return "a number";
    } else if (type == Boolean.class) {
      return "true or false";
    } else if (type == String.class) {
      return "text";
    } else if (type.isArray() || Collection.class.isAssignableFrom(type)) {
      return "an array";
    }
    return type.getName().startsWith("java.") && !Map.class.isAssignableFrom(type)
        ? "a valid " + type.getSimpleName()
        : "an object";
  }
}
