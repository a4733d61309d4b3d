package io.waybill.call.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.attempt.ReplyRoom;
import io.waybill.attempt.ReplyRoom.TooLarge;
import io.waybill.job.Limits;
import io.waybill.job.payload.Footprint;
import io.waybill.runtime.text.Texts;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.UnknownHostException;
import java.nio.charset.Charset;
import java.nio.charset.IllegalCharsetNameException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.config.RequestConfig;
import org.apache.hc.client5.http.impl.classic.CloseableHttpClient;
import org.apache.hc.client5.http.protocol.HttpClientContext;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.util.Timeout;
import org.jspecify.annotations.Nullable;

/** One request on its way, which another thread can abort. */
public final class Sending {
  /** No reply came. */
  public static final class NoReply extends Exception {
    private static final long serialVersionUID = 1L;

    private final boolean sent;

    NoReply(String message, boolean sent) {
      super(message);
      this.sent = sent;
    }

    /** Whether the server may have had the request. */
    public boolean wasSent() {
      return sent;
    }
  }

  private final CloseableHttpClient client;
  private final Post post;
  private final HttpPost request;

  Sending(CloseableHttpClient client, Post post) {
    this.client = client;
    this.post = post;
    request = new HttpPost(post.url().toString());
    request.setHeader("Accept", "application/json");
    post.headers().forEach(request::setHeader);
    request.setEntity(new ByteArrayEntity(post.body(), ContentType.create("application/json")));
  }

  /** For a call that no job's timeout would end. */
  public void giveUpAfter(Duration silence) {
    request.setConfig(RequestConfig.custom().setResponseTimeout(Timeout.of(silence)).build());
  }

  public void addHeaders(Map<String, String> more) {
    more.forEach(request::setHeader);
  }

  public void abort() {
    request.cancel();
  }

  /** The body stays in its socket until there is {@code room} for it. */
  public Reply send(ReplyRoom room) throws Exception {
    HttpClientContext context = HttpClientContext.create();
    try (ClassicHttpResponse response = client.executeOpen(null, request, context)) {
      try {
        if (!SentMark.isOn(context)) {
          throw new IOException("the proxy answered HTTP " + response.getCode());
        }
        return read(response, room);
      } catch (Exception | Error e) {
        // Closing would read the rest.
        abort();
        throw e;
      }
    } catch (IOException | IllegalStateException e) {
      throw noReply(post.url(), post.secrets(), e, SentMark.isOn(context));
    }
  }

  static NoReply noReply(HttpUrl url, List<String> secrets, Exception cause, boolean sent) {
    String why = Reply.hide(why(cause), secrets);
    return new NoReply(
        (sent ? "no reply came from " : "cannot connect to ") + url.origin() + ": " + why, sent);
  }

  static Map<String, String> headers(ClassicHttpResponse response) {
    Map<String, String> headers = new HashMap<>();
    for (Header header : response.getHeaders()) {
      headers.putIfAbsent(
          header.getName().toLowerCase(Locale.ROOT), Objects.toString(header.getValue(), ""));
    }
    return headers;
  }

  private Reply read(ClassicHttpResponse response, ReplyRoom room) throws Exception {
    Map<String, String> headers = headers(response);
    HttpEntity entity = response.getEntity();
    byte[] bytes = entity == null ? new byte[0] : bytes(entity, room);
    room.growToParse(bytes);
    String text = new String(bytes, charset(headers.get("content-type")));
    return new Reply(response.getCode(), headers, text, post.secrets());
  }

  /** A reply has been paid for, and a garbled header is no reason to lose it. */
  private static Charset charset(@Nullable String contentType) {
    try {
      return ContentType.getCharset(ContentType.parseLenient(contentType), UTF_8);
    } catch (IllegalCharsetNameException garbled) {
      return UTF_8;
    }
  }

  private static byte[] bytes(HttpEntity entity, ReplyRoom room) throws Exception {
    long allowed = allow(room, 0, Math.max(0, entity.getContentLength()));
    ByteArrayOutputStream all = new ByteArrayOutputStream((int) allowed);
    InputStream in = entity.getContent();
    byte[] part = new byte[8192];
    for (int length; (length = in.read(part)) >= 0; all.write(part, 0, length)) {
      allowed = allow(room, allowed, Math.max(allowed, (long) all.size() + length));
    }
    return all.toByteArray();
  }

  private static long allow(ReplyRoom room, long before, long length) throws Exception {
    if (length > Limits.MAX_BYTES) {
      throw new TooLarge("the reply is larger than the limit of 16 MiB");
    }
    room.grow(Footprint.ofBytes(length - before));
    return length;
  }

  private static String why(Exception failure) {
    return failure instanceof UnknownHostException
        ? "unknown host"
        : Texts.rootMessage(failure).replaceFirst("^Connect to .* failed: ", "");
  }
}
