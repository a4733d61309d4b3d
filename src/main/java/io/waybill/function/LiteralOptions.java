package io.waybill.function;

import com.fasterxml.jackson.databind.exc.UnrecognizedPropertyException;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.waybill.call.model.ModelOptions;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.SchemaFile;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The options that a function can give a model call. None names a file or holds a placeholder. */
record LiteralOptions(
    @Nullable String model,
    @Nullable String modelId,
    @Nullable String api,
    @Nullable String system,
    @Nullable ObjectNode schema,
    boolean strict,
    @Nullable Double temperature,
    @Nullable Double topP,
    @Nullable Integer maxTokens,
    @Nullable ObjectNode fields,
    @Nullable List<String> fallback,
    @Nullable String fallbackAfter,
    @Nullable String batch,
    @Nullable String beta) {

  /** {@code ofType} is the schema to use if the options have none. */
  static ModelOptions read(Map<String, Object> options, @Nullable SchemaFile ofType) {
    LiteralOptions read;
    try {
      read = Json.MAPPER.convertValue(options, LiteralOptions.class);
    } catch (IllegalArgumentException e) {
      if (e.getCause() instanceof UnrecognizedPropertyException unknown) {
        throw new BadInput("a model call has no option '" + unknown.getPropertyName() + "'");
      }
      throw new BadInput("the options of a model call cannot be read: " + Json.problem(e));
    }
    return read.toOptions(ofType);
  }

  private ModelOptions toOptions(@Nullable SchemaFile ofType) {
    if (beta != null && !beta.matches("[\\w., -]{1,1000}")) {
      throw new BadInput("beta takes the names of Anthropic's beta features, joined by commas");
    }
    ObjectNode request = Json.MAPPER.createObjectNode();
    request.put("temperature", temperature).put("top_p", topP).put("max_tokens", maxTokens);
    request.removeNulls();
    if (fields != null) {
      request.setAll(fields);
    }
    return new ModelOptions(
        Objects.requireNonNullElse(model, "default"),
        modelId,
        api,
        new ModelOptions.ForText(
            null, system, schema == null ? ofType : new SchemaFile(schema), strict, request),
        /* checkpoint= */ true,
        beta == null ? Map.of() : Map.of("anthropic-beta", beta),
        Objects.requireNonNullElse(fallback, List.of()),
        fallbackAfter == null ? null : Durations.parse("fallbackAfter", fallbackAfter),
        batch == null ? null : Durations.parsePositive("batch", batch));
  }
}
