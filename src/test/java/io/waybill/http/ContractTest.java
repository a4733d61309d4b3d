package io.waybill.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.vertx.core.http.HttpMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ContractTest {
  private static final Endpoints ENDPOINTS =
      new Endpoints(
          new SubmitHandlers(null, null),
          new ReadHandlers(null, null, null, null),
          new ChangeHandlers(null),
          new SpendingHandlers(null, null));

  @Test
  void documentHasExactlyTheCallsRightsAndParametersThatAreServed() {
    List<String> served = new ArrayList<>(List.of("post /api/session  []"));
    for (Endpoint each : ENDPOINTS.all()) {
      served.add(
          describe(
              each.method().toLowerCase(Locale.ROOT),
              each.path(),
              Objects.toString(each.right(), ""),
              each.parameters().stream()));
    }

    List<String> documented = new ArrayList<>();
    for (var path : Contract.DOCUMENT.get("paths").properties()) {
      for (var call : path.getValue().properties()) {
        if (!call.getKey().equals("parameters")) {
          documented.add(
              describe(
                  call.getKey(),
                  path.getKey(),
                  call.getValue().at("/security/0/bearer/0").asText(),
                  Stream.of(path.getValue(), call.getValue()).flatMap(ContractTest::queryNames)));
        }
      }
    }

    assertThat(documented).containsExactlyInAnyOrderElementsOf(served);
  }

  @Test
  void wrongMethodIsToldEachAllowedMethodOnce() {
    // The path is a signal's, and also that of a job with slashes in its id.
    assertThatThrownBy(() -> ENDPOINTS.find(HttpMethod.POST, "/api/queues/q/jobs/a/signals/go"))
        .isInstanceOfSatisfying(
            Problem.class,
            problem ->
                assertThat(problem.reply().headers()).containsEntry("Allow", "PUT, GET, DELETE"));
  }

  private static Stream<String> queryNames(JsonNode owner) {
    return owner
        .path("parameters")
        .valueStream()
        .map(Contract::resolve)
        .filter(parameter -> parameter.get("in").asText().equals("query"))
        .map(parameter -> parameter.get("name").asText());
  }

  private static String describe(String method, String path, String right, Stream<String> query) {
    return method + " " + path + " " + right + " " + query.sorted().toList();
  }
}
