package io.waybill.http;

import static io.waybill.ops.access.Right.OPERATE;
import static io.waybill.ops.access.Right.READ;
import static io.waybill.ops.access.Right.SIGNAL;
import static io.waybill.ops.access.Right.SUBMIT;

import io.vertx.core.http.HttpMethod;
import java.util.List;
import java.util.stream.Collectors;

/** The calls of the API, each with the right that it needs. openapi.json describes the same. */
final class Endpoints {
  private final List<Endpoint> all;

  Endpoints(
      SubmitHandlers submits,
      ReadHandlers reads,
      ChangeHandlers changes,
      SpendingHandlers spending) {
    String queue = "/api/queues/{queue}";
    all =
        List.of(
            // Before the job's own path, whose id would take in the rest.
            Endpoint.of(
                "PUT " + queue + "/jobs/{id}/signals/{name}?id&waitId", SIGNAL, changes::signal),
            Endpoint.later(
                "PUT " + queue + "/jobs/{id}?id&at&ttl&group&then&tenant&priority&wait",
                SUBMIT,
                submits::put),
            Endpoint.of(
                "POST " + queue + "/jobs?at&ttl&idField&group&then&tenant&tenantField&priority",
                SUBMIT,
                submits::post),
            Endpoint.later("GET " + queue + "/jobs/{id}?id&wait&brief", READ, reads::job),
            Endpoint.of("DELETE " + queue + "/jobs/{id}?id", OPERATE, changes::erase),
            Endpoint.of(
                "GET " + queue + "/jobs?group&tenant&state&cause&parent&after&limit&order",
                READ,
                reads::jobs),
            Endpoint.later(
                "GET " + queue + "/results?group&tenant&batch&all&format", READ, reads::results),
            Endpoint.of("GET " + queue + "/groups?after&limit", READ, reads::groups),
            Endpoint.later("GET " + queue + "/groups/{name}?name&wait", READ, reads::group),
            Endpoint.of("GET " + queue + "/causes?group&tenant", READ, reads::causes),
            Endpoint.of("GET " + queue + "/overview?group", READ, reads::overview),
            Endpoint.of("GET " + queue + "/tenants", READ, reads::tenants),
            Endpoint.of("GET " + queue + "/signals?after&limit", READ, reads::signals),
            Endpoint.later("GET " + queue + "/step?id&step", READ, reads::step).notForTenants(),
            Endpoint.of("GET /api/signals?after&limit", READ, reads::signals),
            Endpoint.later("GET /api/tenants/{name}?name", READ, reads::tenant),
            Endpoint.of("GET /api/groups?after&limit", READ, reads::groups),
            Endpoint.of("GET /api/tenants", READ, reads::tenants),
            Endpoint.of("GET /api/queues", READ, reads::queues),
            Endpoint.of("GET /api/overview", READ, reads::overview),
            Endpoint.of("GET /api/jobs?id", READ, reads::search),
            Endpoint.of(
                "POST " + queue + "/jobs/{id}/replay?id&fresh&finishedAt",
                OPERATE,
                changes::replay),
            Endpoint.of(
                "POST " + queue + "/jobs/{id}/cancel?id&finishedAt", OPERATE, changes::cancel),
            Endpoint.of(
                "POST " + queue + "/replay?fresh&group&diedBy", OPERATE, changes::replayMany),
            Endpoint.of("POST " + queue + "/cancel?group&all&diedBy", OPERATE, changes::cancelMany),
            Endpoint.of("POST " + queue + "/pause", OPERATE, changes::pause).notForTenants(),
            Endpoint.of("POST " + queue + "/resume?pausedAt", OPERATE, changes::resume)
                .notForTenants(),
            Endpoint.of("POST /api/models/{name}/resume", OPERATE, changes::resumeModel)
                .notForTenants(),
            Endpoint.later("GET " + queue + "/usage?group&tenant&by&since", READ, spending::usage),
            Endpoint.of("GET /api/budgets", READ, spending::budgets),
            Endpoint.of("PUT " + queue + "/groups/{name}/budget", OPERATE, spending::capGroup)
                .notForTenants(),
            Endpoint.of("PUT /api/tenants/{name}/budget", OPERATE, spending::capTenant)
                .notForTenants(),
            Endpoint.of("GET /api/session", null, call -> HttpReply.ok(call.bearer().token())),
            Endpoint.of("DELETE /api/session", null, changes::signOut));
  }

  List<Endpoint> all() {
    return all;
  }

  Endpoint find(HttpMethod asked, String path) {
    String method = asked.equals(HttpMethod.HEAD) ? "GET" : asked.name();
    List<Endpoint> atPath =
        all.stream().filter(each -> each.pattern().matcher(path).matches()).toList();
    if (atPath.isEmpty()) {
      throw new Problem(404, "the API has no such path; /openapi.json lists its calls");
    }
    return atPath.stream()
        .filter(each -> each.method().equals(method))
        .findFirst()
        .orElseThrow(
            () ->
                Problem.wrongMethod(
                    atPath.stream()
                        .map(Endpoint::method)
                        .distinct()
                        .collect(Collectors.joining(", "))));
  }
}
