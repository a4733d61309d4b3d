package io.waybill.attempt.body;

import io.waybill.api.AskAgain;
import io.waybill.api.PermanentFailure;
import java.util.Collection;
import java.util.Map;
import org.apache.camel.Exchange;
import org.jspecify.annotations.Nullable;

/** Where an exchange's body came from, which decides what its job does if the body is of no use. */
public final class BodyOrigin {
  /**
   * A copy of an exchange inherits it, and a wait ends it: a reply from before cannot be asked
   * again.
   */
  public static final String PROPERTY = "CamelWaybillBodyOrigin";

  private static final BodyOrigin UNKNOWN = new BodyOrigin(null, false, null);

  /** A map that a step has made to hold itself must not be followed for ever. */
  private static final int DEEPEST = 32;

  private final @Nullable Object payload;
  private final boolean nullPayload;

  /** The label of the model, if the last costly step was a model's. */
  private final @Nullable String model;

  private BodyOrigin(@Nullable Object payload, boolean nullPayload, @Nullable String model) {
    this.payload = payload;
    this.nullPayload = nullPayload;
    this.model = model;
  }

  public static BodyOrigin of(Exchange exchange) {
    return exchange.getProperty(PROPERTY) instanceof BodyOrigin origin ? origin : UNKNOWN;
  }

  static void startAt(Exchange exchange, @Nullable Object payload) {
    exchange.setProperty(PROPERTY, new BodyOrigin(payload, payload == null, null));
  }

  public static void answeredBy(Exchange exchange, @Nullable String model) {
    exchange.setProperty(PROPERTY, new BodyOrigin(of(exchange).payload, false, model));
  }

  /** Whether a null body is the job's payload, rather than some step's way to say "none". */
  public boolean isNullPayload() {
    return nullPayload;
  }

  /**
   * The exception for a {@code value} that has this {@code fault}. It is permanent unless the value
   * came from a model, which may answer better next time.
   */
  public RuntimeException reject(@Nullable Object value, String fault) {
    if (value == null ? nullPayload : holds(payload, value, 0)) {
      return new PermanentFailure(
          (holds(payload, value, DEEPEST) ? "the payload " : "a part of the payload ") + fault);
    }
    return model == null
        ? new PermanentFailure("the body " + fault)
        : new AskAgain("the reply of " + model + " " + fault);
  }

  @SuppressWarnings("ReferenceEquality") // A reply may well be equal to the payload.
  private static boolean holds(@Nullable Object whole, @Nullable Object part, int depth) {
    Object inside = whole instanceof Map<?, ?> map ? map.values() : whole;
    return whole == part
        || (depth < DEEPEST
            && inside instanceof Collection<?> all
            && all.stream().anyMatch(each -> holds(each, part, depth + 1)));
  }
}
