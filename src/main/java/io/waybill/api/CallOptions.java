package io.waybill.api;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The options of a function's model call, as in {@code
 * CallOptions.DEFAULT.model("fast").maxTokens(200)}. They are those of {@code waybill-model:}, but
 * all text is literal. Each method gives a new value.
 */
public final class CallOptions {
  /** The model {@code default}, with its settings. */
  public static final CallOptions DEFAULT = new CallOptions(Map.of());

  private final Map<String, Object> values;

  private CallOptions(Map<String, Object> values) {
    this.values = Map.copyOf(values);
  }

  /** The NAME in the settings {@code waybill.model.NAME.*}. Without it, that is {@code default}. */
  public CallOptions model(String name) {
    return with("model", name);
  }

  /** The provider's model, in place of the setting. */
  public CallOptions modelId(String id) {
    return with("modelId", id);
  }

  /**
   * {@code chat}, {@code responses}, {@code embeddings} or {@code messages}, in place of the
   * setting.
   */
  public CallOptions api(String api) {
    return with("api", api);
  }

  /** The system prompt. */
  public CallOptions system(String prompt) {
    return with("system", prompt);
  }

  /** A JSON Schema for the answer, in place of the one that is made from the answer's type. */
  public CallOptions schema(Map<String, ?> schema) {
    return with("schema", schema);
  }

  /** Has the server enforce the schema, which must then meet its rules. */
  public CallOptions strict(boolean strict) {
    return with("strict", strict);
  }

  /** Sent as {@code temperature}. */
  public CallOptions temperature(double temperature) {
    return with("temperature", temperature);
  }

  /** Sent as {@code top_p}. */
  public CallOptions topP(double topP) {
    return with("topP", topP);
  }

  /** The most tokens in the answer. */
  public CallOptions maxTokens(int most) {
    return with("maxTokens", most);
  }

  /** Any other fields of the request, such as {@code seed}. */
  public CallOptions fields(Map<String, ?> fields) {
    return with("fields", fields);
  }

  /** The NAMEs to ask, in order, when the model cannot be called. */
  public CallOptions fallback(String... names) {
    return with("fallback", List.of(names));
  }

  /** The longest wait for one model while another is left. */
  public CallOptions fallbackAfter(Duration longest) {
    return with("fallbackAfter", longest.toMillis() + "ms");
  }

  /** How long the call may wait for the Batch price. */
  public CallOptions batch(Duration longest) {
    return with("batch", longest.toMillis() + "ms");
  }

  /** Anthropic's beta features, joined by commas, for the header {@code anthropic-beta}. */
  public CallOptions beta(String features) {
    return with("beta", features);
  }

  /** Those that have been set, by the names of their methods. */
  public Map<String, Object> asMap() {
    return values;
  }

  private CallOptions with(String option, Object value) {
    Map<String, Object> more = new HashMap<>(values);
    more.put(option, value);
    return new CallOptions(more);
  }
}
