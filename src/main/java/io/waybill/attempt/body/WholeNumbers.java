package io.waybill.attempt.body;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.BeanDescription;
import com.fasterxml.jackson.databind.DeserializationConfig;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.deser.BeanDeserializerModifier;
import com.fasterxml.jackson.databind.deser.std.DelegatingDeserializer;
import com.fasterxml.jackson.databind.node.BigIntegerNode;
import com.fasterxml.jackson.databind.type.LogicalType;
import java.io.IOException;
import java.math.BigDecimal;

/**
 * Lets {@code 5.0}, as many programs write a count, fit an {@code int}. {@code 5.5} still does not.
 */
final class WholeNumbers extends BeanDeserializerModifier {
  private static final long serialVersionUID = 1L;

  @Override
  public JsonDeserializer<?> modifyDeserializer(
      DeserializationConfig config, BeanDescription bean, JsonDeserializer<?> strict) {
    return strict.logicalType() == LogicalType.Integer ? new Reader(strict) : strict;
  }

  private static final class Reader extends DelegatingDeserializer {
    private static final long serialVersionUID = 1L;

    /** An exponent can stand for more digits than there is memory for. */
    private static final int MOST_ZEROS = 100;

    Reader(JsonDeserializer<?> strict) {
      super(strict);
    }

    @Override
    protected JsonDeserializer<?> newDelegatingInstance(JsonDeserializer<?> strict) {
      return new Reader(strict);
    }

    @Override
    public Object deserialize(JsonParser json, DeserializationContext context) throws IOException {
      if (json.hasToken(JsonToken.VALUE_NUMBER_FLOAT) && !json.isNaN()) {
        BigDecimal number = json.getDecimalValue().stripTrailingZeros();
        if (number.scale() <= 0 && number.scale() >= -MOST_ZEROS) {
          try (JsonParser whole = BigIntegerNode.valueOf(number.toBigInteger()).traverse()) {
            whole.nextToken();
            return super.deserialize(whole, context);
          }
        }
      }
      return super.deserialize(json, context);
    }
  }
}
