package io.waybill.call.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.call.model.CallDecision.Next;
import io.waybill.call.model.ReplyRoom.TooLarge;
import io.waybill.job.Footprint;
import io.waybill.job.Limits;
import io.waybill.ledger.models.Calls.Outcome;
import io.waybill.runtime.Threads;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.Texts;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.UnresolvedAddressException;
import java.nio.channels.WritableByteChannel;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/**
 * One model's server. The JDK's client repeats a POST only if it could not connect, so each request
 * that the server sees is one {@link #send}.
 */
final class Server {
  private static final Duration CONNECT = Duration.ofSeconds(20);
  private static final int THREADS = 4;

  private final String origin;
  private final String basePath;
  private final String query;
  private final @Nullable String key;
  private final ExecutorService threads =
      Executors.newFixedThreadPool(THREADS, Threads.named("http"));
  private final HttpClient client;

  Server(URI url, @Nullable String key) {
    // People give the bare host, or the whole URL of a chat request, as often as the base.
    String path = url.getRawPath().replaceFirst("(/chat/completions|/embeddings)?/*$", "");
    this.origin = url.getScheme() + "://" + url.getRawAuthority();
    this.basePath = url.getRawPath().matches("/*") ? "/v1" : path;
    this.query = url.getRawQuery() == null ? "" : "?" + url.getRawQuery();
    this.key = key;
    this.client =
        HttpClient.newBuilder()
            // HTTP/2 has one connection, with a server's cap of about 100 calls on it.
            .version(HttpClient.Version.HTTP_1_1)
            .followRedirects(HttpClient.Redirect.NEVER)
            .connectTimeout(CONNECT)
            .executor(threads)
            .build();
  }

  HttpRequest prepare(Request request) throws IOException {
    HttpRequest.Builder http =
        HttpRequest.newBuilder(URI.create(origin + basePath + request.api().path + query))
            .header("Content-Type", "application/json")
            .header("Accept", "application/json")
            .POST(
                HttpRequest.BodyPublishers.ofByteArray(
                    Json.MAPPER.writeValueAsBytes(request.json())));
    return (key == null ? http : http.header("Authorization", "Bearer " + key)).build();
  }

  /** The job's timeout is the only one: its interrupt closes the connection. */
  Reply send(HttpRequest request, ReplyRoom room) throws IOException, InterruptedException {
    try (ReplyBytes body = new ReplyBytes()) {
      HttpResponse<?> response = client.send(request, head -> body);
      byte[] bytes =
          read(body, response.headers().firstValueAsLong("content-length").orElse(0), room);
      room.grow(Footprint.ofJson(bytes) - Footprint.ofBytes(bytes.length));
      return new Reply(response.statusCode(), response.headers(), new String(bytes, UTF_8), key);
    }
  }

  /** {@code stated} is the body's length, or zero if the server does not say. */
  private static byte[] read(ReplyBytes body, long stated, ReplyRoom room)
      throws IOException, InterruptedException {
    long allowed = allow(room, 0, Math.max(0, stated));
    ByteArrayOutputStream all = new ByteArrayOutputStream((int) allowed);
    WritableByteChannel sink = Channels.newChannel(all);
    for (List<ByteBuffer> part = body.next(); part != null; part = body.next()) {
      for (ByteBuffer buffer : part) {
        allowed = allow(room, allowed, Math.max(allowed, (long) all.size() + buffer.remaining()));
        sink.write(buffer);
      }
    }
    return all.toByteArray();
  }

  private static long allow(ReplyRoom room, long before, long length) throws InterruptedException {
    if (length > Limits.MAX_BYTES) {
      throw new TooLarge("the reply is larger than the limit of 16 MiB");
    }
    room.grow(Footprint.ofBytes(length - before));
    return length;
  }

  /** What it means that {@link #send} threw. */
  CallDecision judge(Exception failure) {
    String why = Reply.hide(Texts.rootMessage(failure), key);
    for (Throwable cause : Texts.causes(failure)) {
      if (cause instanceof OutOfMemoryError full) {
        // The client wraps it, and it says nothing about the server.
        throw full;
      } else if (cause instanceof ConnectException
          || cause instanceof HttpConnectTimeoutException
          || cause instanceof SSLHandshakeException) {
        return new CallDecision(
            Outcome.UNREACHABLE,
            Next.WAIT,
            "cannot connect to " + origin + ": " + whyNot(failure, why));
      }
    }
    return new CallDecision(
        Outcome.UNKNOWN, Next.FAIL, "no reply came from " + origin + ": " + why);
  }

  /** The client's own exceptions for these two come with no message. */
  private static String whyNot(Exception failure, String message) {
    if (Texts.causes(failure).stream().anyMatch(UnresolvedAddressException.class::isInstance)) {
      return "unknown host";
    }
    return failure.getMessage() == null ? "the connection was refused" : message;
  }

  void close() {
    threads.shutdown();
  }
}
