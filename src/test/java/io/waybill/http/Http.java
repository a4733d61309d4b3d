package io.waybill.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.waybill.app.Application;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Right;
import io.waybill.runtime.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpHeaders;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** A client of one worker. Every reply from the API is checked against the OpenAPI document. */
public record Http(String url, Map<String, String> headers, HttpClient.Version version) {
  private static final HttpClient CLIENT = HttpClient.newHttpClient();

  public record Answer(int status, HttpHeaders headers, String body) {
    public JsonNode json() {
      try {
        return Json.MAPPER.readTree(body);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    public List<JsonNode> lines() {
      return body.lines().map(line -> new Answer(status, headers, line).json()).toList();
    }

    public String text(String pointer) {
      return json().at(pointer).asText();
    }

    public List<String> texts(String... pointers) {
      return Arrays.stream(pointers).map(this::text).toList();
    }

    /** One field of each element of an array. */
    public List<String> each(String array, String field) {
      return json().at(array).valueStream().map(element -> element.at(field).asText()).toList();
    }

    public String header(String name) {
      return headers.firstValue(name).orElse("");
    }

    public Answer expect(int expected) {
      assertThat(status).as(body).isEqualTo(expected);
      return this;
    }
  }

  public static Http at(String url) {
    return new Http(url, Map.of(), HttpClient.Version.HTTP_1_1);
  }

  /** With a token called {@code app} that may do everything. */
  public static Http of(Application worker) {
    var access = Operations.of(worker.node()).access();
    return at(worker.url().orElseThrow())
        .as(
            access
                .create("app", List.of("*"), List.of(Right.values()), List.of(), null, "test")
                .token());
  }

  public Http as(String token) {
    return with("Authorization", "Bearer " + token);
  }

  public Http with(String header, String value) {
    Map<String, String> more = new HashMap<>(headers);
    more.put(header, value);
    return new Http(url, more, version);
  }

  public Http lines() {
    return with("Content-Type", "application/x-ndjson");
  }

  public Answer get(String path) {
    return send("GET", path, BodyPublishers.noBody()).join();
  }

  public Answer put(String path, String body) {
    return send("PUT", path, BodyPublishers.ofString(body)).join();
  }

  public Answer post(String path, String body) {
    return send("POST", path, BodyPublishers.ofString(body)).join();
  }

  public CompletableFuture<Answer> send(String method, String path, BodyPublisher body) {
    URI uri = URI.create(url + path);
    HttpRequest.Builder request = HttpRequest.newBuilder(uri).version(version).method(method, body);
    headers.forEach(request::header);
    return CLIENT
        .sendAsync(request.build(), BodyHandlers.ofString())
        .thenApply(
            reply -> {
              Answer answer = new Answer(reply.statusCode(), reply.headers(), reply.body());
              if (path.startsWith("/api/")) {
                Contract.check(method, uri.getRawPath(), answer);
              }
              return answer;
            });
  }

  /** Sends only a request's head, as a polite client would not. */
  Socket open(String requestLine, String... moreHeaders) throws IOException {
    URI server = URI.create(url);
    Socket socket = new Socket(server.getHost(), server.getPort());
    StringBuilder head = new StringBuilder(requestLine + " HTTP/1.1\r\n");
    Map<String, String> all = new HashMap<>(Map.of("Host", server.getAuthority()));
    all.putAll(headers);
    all.forEach((name, value) -> head.append(name).append(": ").append(value).append("\r\n"));
    List.of(moreHeaders).forEach(header -> head.append(header).append("\r\n"));
    socket.getOutputStream().write((head + "\r\n").getBytes(UTF_8));
    return socket;
  }

  /** The head of the reply to {@link #open}. */
  String head(String requestLine, String... moreHeaders) throws IOException {
    try (Socket socket = open(requestLine, moreHeaders)) {
      return nextHead(socket);
    }
  }

  static String nextHead(Socket socket) throws IOException {
    StringBuilder head = new StringBuilder();
    for (int c; head.indexOf("\r\n\r\n") < 0 && (c = socket.getInputStream().read()) >= 0; ) {
      head.append((char) c);
    }
    return head.toString();
  }
}
