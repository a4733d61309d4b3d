package io.waybill.http;

import com.fasterxml.jackson.databind.JsonNode;
import io.vertx.core.MultiMap;
import io.waybill.ledger.queues.Queues.Queue;
import io.waybill.ledger.reports.Scope;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Bearer;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Durations;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.JsonTokens;
import io.waybill.runtime.text.Texts;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A request whose token may do what it asks.
 *
 * @param gone completes when the client has left, or has been answered
 * @param checkWorthwhile after a wait for a thread: throws if the client or the database has gone
 */
record ApiCall(
    Bearer bearer,
    @Nullable Queue pathQueue,
    @Nullable String pathId,
    @Nullable String pathName,
    Map<String, String> query,
    MultiMap headers,
    RequestBody body,
    RequestMemory memory,
    CompletableFuture<?> gone,
    Runnable checkWorthwhile) {

  private static final Duration LONGEST_WAIT = Duration.ofMinutes(5);

  Queue queue() {
    return Objects.requireNonNull(pathQueue);
  }

  String name() {
    return inPathOrQuery("name", pathName);
  }

  String id() {
    return inPathOrQuery("id", pathId);
  }

  /** Clients resolve {@code .} and {@code ..} in a path, so these can come in the query. */
  private String inPathOrQuery(String parameter, @Nullable String segment) {
    String inPath = Objects.requireNonNull(segment);
    if (query.containsKey(parameter) && !inPath.equals(Urls.IN_QUERY)) {
      throw new BadInput(
          "to give the %s as ?%s=, write %s for it in the path"
              .formatted(parameter, parameter, Urls.IN_QUERY));
    }
    return query.getOrDefault(parameter, inPath);
  }

  Optional<String> parameter(String name) {
    return Optional.ofNullable(query.get(name)).filter(value -> !value.isEmpty());
  }

  /** A parameter that is {@code true} or {@code false}, and false if it is absent. */
  boolean flag(String name) {
    String value = query.getOrDefault(name, "false");
    if (!value.matches("true|false|")) {
      throw new BadInput(name + " must be true or false");
    }
    return !value.equals("false");
  }

  /** An empty one is refused further on, since it must not pass for the whole queue. */
  @Nullable String group() {
    return query.get("group");
  }

  /** The token's own tenant, whatever the request says; else the one that it names. */
  @Nullable String tenant() {
    return bearer.tenant() != null ? bearer.tenant() : query.get("tenant");
  }

  /** The queue's jobs, or those of the group and the tenant. */
  Scope scope(Operations operations) {
    return operations.scope(queue().name(), group(), tenant());
  }

  /** How long the client would wait for jobs to finish. */
  Duration patience() {
    Duration wait = Durations.parse("wait", parameter("wait").orElse("0"));
    if (wait.compareTo(LONGEST_WAIT) > 0) {
      throw new BadInput("wait is " + Durations.format(wait) + "; the limit is 5m");
    }
    return wait;
  }

  Optional<String> header(String name) {
    return Optional.ofNullable(headers.get(name));
  }

  /** The one field that the JSON body may have. There need be no body. */
  Optional<String> field(String name) {
    JsonNode object;
    try {
      JsonTokens.checkUtf8(body.bytes());
      object = Json.MAPPER.readTree(body.bytes());
    } catch (IOException | NumberFormatException e) {
      throw new BadInput("the body is not JSON: " + Json.problem(e));
    }
    if (object.isMissingNode() || (object.isObject() && object.isEmpty())) {
      return Optional.empty();
    } else if (object.size() > 1 || !object.path(name).isTextual()) {
      throw new BadInput("the body must be {\"" + name + "\": TEXT}, or empty");
    }
    return Optional.of(Texts.storable(object.path(name).asText()));
  }
}
