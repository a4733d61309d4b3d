package io.waybill.camel;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.waybill.runtime.text.Texts;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.camel.NoSuchEndpointException;
import org.apache.camel.NoSuchLanguageException;

/** Names the artifact that holds a component, language or data format which a route lacks. */
public final class MissingArtifact {
  /** Camel has no type of exception for these. */
  private static final Pattern DATA_FORMAT =
      Pattern.compile(
          "Data format '([\\w-]+)' could not be created|Cannot find data format (?:in registry with ref|with name): ([\\w-]+)");

  private MissingArtifact() {}

  /**
   * One line, if that is why a route failed.
   *
   * @param remedy what to do with the artifact on this host
   */
  public static Optional<String> explain(Throwable failure, String remedy) {
    String line = null;
    for (Throwable cause : Texts.causes(failure)) {
      Matcher format = DATA_FORMAT.matcher(String.valueOf(cause.getMessage()));
      if (cause instanceof NoSuchEndpointException endpoint) {
        String scheme = endpoint.getUri().replaceFirst("(?s)[:?].*", "");
        line = "no component serves " + scheme + ":" + advice("component", scheme, remedy);
      } else if (cause instanceof NoSuchLanguageException language) {
        String name = language.getLanguage();
        line = "the language " + name + " is missing" + advice("language", name, remedy);
      } else if (format.lookingAt()) {
        String name = Objects.requireNonNullElse(format.group(1), format.group(2));
        line = "the data format " + name + " is missing" + advice("dataformat", name, remedy);
      }
    }
    return Optional.ofNullable(line).map(Texts::oneLine);
  }

  private static String advice(String kind, String name, String remedy) {
    return artifact(kind, name)
        .map(artifact -> "; it is in " + artifact + ", so " + remedy)
        .orElse(
            "; Camel's catalog has no such name, so mend it, or, if it is in another's jar, "
                + remedy);
  }

  private static Optional<String> artifact(String kind, String name) {
    if (!name.matches("[\\w+-]+")) {
      return Optional.empty();
    }
    try (InputStream file =
        MissingArtifact.class.getResourceAsStream(
            "/org/apache/camel/catalog/" + kind + "s/" + name + ".json")) {
      if (file == null) {
        return Optional.empty();
      }
      // Not the strict reader of payloads, which would refuse a repeated key.
      JsonNode entry = new ObjectMapper().readTree(file).path(kind);
      return Optional.of(
          Stream.of("groupId", "artifactId", "version")
              .map(part -> entry.path(part).asText())
              .collect(Collectors.joining(":")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
