package io.waybill.call.model;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.SchemaFile;
import io.waybill.table.Template;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a model step is told. All of it is literal: nothing here names a file or holds a
 * placeholder.
 *
 * @param name the NAME in the settings {@code waybill.model.NAME.*}
 * @param model in place of that NAME's setting
 * @param api the same
 * @param checkpoint whether a job's later attempts reuse the reply
 * @param headers go with each request; only a function's {@code beta} sets one
 * @param fallback the NAMEs to ask next, each with its own settings
 * @param fallbackAfter the longest wait for one model while another is left; null for the default
 * @param batch how long a call may wait for the Batch price
 */
public record ModelOptions(
    String name,
    @Nullable String model,
    @Nullable String api,
    ForText text,
    boolean checkpoint,
    Map<String, String> headers,
    List<String> fallback,
    @Nullable Duration fallbackAfter,
    @Nullable Duration batch) {

  /**
   * The options that apply only to a body of text.
   *
   * @param template makes the text from the body's fields
   * @param fields go into the request, such as {@code temperature}. {@code max_tokens} gets the
   *     name that the API has for it
   */
  public record ForText(
      @Nullable Template template,
      @Nullable String system,
      @Nullable SchemaFile schema,
      boolean strict,
      ObjectNode fields) {
    public static final ForText NONE =
        new ForText(null, null, null, false, Json.MAPPER.createObjectNode());

    public ForText {
      fields = fields.deepCopy();
    }
  }

  /** Refuses what is wrong whatever the settings are. */
  public ModelOptions {
    checkName("waybill-model:NAME", name);
    String step = "waybill-model:" + name;
    if (api != null) {
      var unused = Apis.named("api= of " + step, api);
    }
    headers = Map.copyOf(headers);

    fallback = List.copyOf(fallback);
    Set<String> asked = new HashSet<>(Set.of(name));
    for (String next : fallback) {
      checkName("fallback= of " + step, next);
      if (!asked.add(next)) {
        throw new BadInput(
            step + " would ask " + next + " twice; a model cannot fall back to itself");
      }
    }
    if (fallbackAfter != null && fallback.isEmpty()) {
      throw new BadInput("fallbackAfter= of " + step + " needs fallback=");
    } else if (batch != null && !checkpoint) {
      throw new BadInput(
          "batch= of "
              + step
              + " cannot go with checkpoint=false, since its reply is a checkpoint");
    }
  }

  private static void checkName(String where, String name) {
    if (!name.matches("[\\w-]{1,100}")) {
      throw new BadInput(where + " takes a name of letters, digits, _ and -");
    }
  }
}
