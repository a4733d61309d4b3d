package io.waybill.worker;

import com.networknt.schema.JsonSchema;
import com.networknt.schema.JsonSchemaFactory;
import com.networknt.schema.SchemaLocation;
import com.networknt.schema.SpecVersion;
import com.networknt.schema.ValidationMessage;
import io.waybill.api.PermanentFailure;
import io.waybill.job.BadInput;
import io.waybill.job.Json;
import java.io.IOException;
import java.io.InputStream;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.camel.CamelContext;
import org.apache.camel.spi.Resource;
import org.apache.camel.support.ResourceHelper;
import org.jspecify.annotations.Nullable;

/** A queue's JSON Schema. It is loaded at the start, so that a broken one kills no job. */
final class PayloadSchema {
  private static final int MISMATCHES_SHOWN = 5;

  private final JsonSchema schema;

  /** Loads a path, or a Camel resource such as {@code classpath:job.json}. */
  PayloadSchema(CamelContext context, String location) {
    String uri = ResourceHelper.hasScheme(location) ? location : "file:" + location;
    Resource resource = ResourceHelper.resolveResource(context, uri);
    if (!resource.exists()) {
      throw new BadInput("schema=" + location + " names no file");
    }
    try (InputStream file = resource.getInputStream()) {
      String base = uri.startsWith("file:") ? resource.getURL().toString() : uri;
      schema =
          JsonSchemaFactory.getInstance(SpecVersion.VersionFlag.V202012)
              .getSchema(SchemaLocation.of(base), Json.MAPPER.readTree(file));
      schema.initializeValidators();
    } catch (IOException | RuntimeException e) {
      throw new BadInput("schema=" + location + " is not a JSON Schema: " + Json.problem(e));
    }
  }

  void check(@Nullable Object payload) {
    Set<ValidationMessage> mismatches = schema.validate(Json.MAPPER.valueToTree(payload));
    if (!mismatches.isEmpty()) {
      throw new PermanentFailure(
          mismatches.stream()
              .limit(MISMATCHES_SHOWN)
              .map(ValidationMessage::getMessage)
              .collect(Collectors.joining("; ", "the payload does not match the schema: ", "")));
    }
  }
}
