package io.waybill.runtime.text;

import com.fasterxml.jackson.databind.JsonNode;
import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SpecVersion;
import com.networknt.schema.ValidationMessage;
import com.networknt.schema.resource.DisallowSchemaLoader;
import io.waybill.job.Limits;
import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.camel.CamelContext;
import org.apache.camel.spi.Resource;
import org.apache.camel.support.ResourceHelper;
import org.jspecify.annotations.Nullable;

/** A JSON Schema. It is loaded at the start, so that a broken one kills no job. */
public final class SchemaFile {
  private static final int MISMATCHES_SHOWN = 5;
  private static final int MANY_VALUES = 10_000;
  private static final String VAST_NUMBER = "a number has more than 10,000 digits when written out";

  private static final JsonSchemaFactory CLOSED =
      JsonSchemaFactory.getInstance(
          SpecVersion.VersionFlag.V202012,
          factory ->
              factory.schemaLoaders(loaders -> loaders.add(DisallowSchemaLoader.getInstance())));

  private final JsonSchema schema;

  /** Loads a path, or a Camel resource such as {@code classpath:job.json}. */
  public SchemaFile(CamelContext context, String location) {
    String uri = uri(location);
    Resource resource = ResourceHelper.resolveResource(context, uri);
    if (!resource.exists()) {
      throw new BadInput("schema=" + location + " names no file");
    }
    try {
      String base = uri.startsWith("file:") ? resource.getURL().toString() : uri;
      schema =
          JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
              .getSchema(
                  SchemaLocation.of(base), checked(Json.MAPPER.readTree(TextFiles.read(resource))));
      schema.initializeValidators();
    } catch (BadInput notText) {
      throw notText;
    } catch (IOException | RuntimeException | StackOverflowError e) {
      throw new BadInput("schema=" + location + " is not a JSON Schema: " + Json.problem(e));
    }
  }

  /** One that stands by itself. It may come from anywhere, so nothing that it names is fetched. */
  public SchemaFile(JsonNode source) {
    if (!source.isObject() && !source.isBoolean()) {
      throw new BadInput("the schema is not a JSON Schema: it must be an object");
    }
    try {
      schema = CLOSED.getSchema(checked(source.deepCopy()));
      schema.initializeValidators();
    } catch (RuntimeException | StackOverflowError e) {
      throw new BadInput(
          "the schema is not a JSON Schema that stands by itself: " + Json.problem(e));
    }
  }

  /** {@code location} as a Camel resource. */
  public static String uri(String location) {
    return ResourceHelper.hasScheme(location) ? location : "file:" + location;
  }

  public JsonNode source() {
    return schema.getSchemaNode();
  }

  /** The first few ways in which {@code value} does not match, if there are any. */
  public Optional<String> mismatch(@Nullable Object value) {
    JsonNode tree = Json.MAPPER.valueToTree(value);
    if (hasVastNumber(tree)) {
      return Optional.of(VAST_NUMBER);
    }
    // A message for each of a million values would take the heap.
    boolean firstOnly = values(tree) > MANY_VALUES;
    Set<ValidationMessage> mismatches;
    try {
      mismatches = schema.validate(tree, run -> run.getExecutionConfig().setFailFast(firstOnly));
    } catch (StackOverflowError e) {
      return Optional.of(
          "it cannot be checked: a text is too long for a pattern that repeats a group, or the schema refers to itself without end");
    } catch (NumberFormatException e) {
      return Optional.of("it cannot be checked: a number is too large for multipleOf");
    }
    return mismatches.isEmpty()
        ? Optional.empty()
        : Optional.of(
            mismatches.stream()
                .limit(MISMATCHES_SHOWN)
                .map(ValidationMessage::getMessage)
                .collect(Collectors.joining("; ")));
  }

  private static JsonNode checked(JsonNode source) {
    if (hasVastNumber(source)) {
      throw new IllegalArgumentException(VAST_NUMBER);
    }
    return source;
  }

  /**
   * The validator writes numbers out, and the eleven characters 1e999999999 would fill the heap.
   */
  private static boolean hasVastNumber(JsonNode tree) {
    for (JsonNode child : tree) {
      if (hasVastNumber(child)) {
        return true;
      }
    }
    return tree.isBigDecimal()
        && Math.abs((long) tree.decimalValue().scale()) > Limits.MAX_NUMBER_DIGITS;
  }

  private static long values(JsonNode tree) {
    long count = 1;
    for (JsonNode child : tree) {
      count += values(child);
    }
    return count;
  }
}
