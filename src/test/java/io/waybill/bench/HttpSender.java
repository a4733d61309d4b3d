package io.waybill.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.URI;
import org.jspecify.annotations.Nullable;

/** HTTP on one plain socket, because a library's client would use more CPU than the server. */
final class HttpSender implements Sender {
  private static final String LENGTH = "content-length:";
  private static final byte[] LINE = FileSender.payloadWithRoomForAnId(Site.PAYLOAD.length);

  private final URI url;
  private final String jobsPath;
  private final String headers;
  private @Nullable Socket socket;
  private InputStream in = InputStream.nullInputStream();
  private OutputStream out = OutputStream.nullOutputStream();

  HttpSender(WaybillWorker.Front front, String queue) {
    url = URI.create(front.url());
    jobsPath = "/api/queues/" + queue + "/jobs";
    headers = "Host: " + url.getAuthority() + "\r\nAuthorization: Bearer " + front.token();
  }

  /** A fresh connection for each round, since the server closes one that idles between turns. */
  @Override
  public void prepare(long from, int jobs) throws IOException {
    close();
    socket = new Socket(url.getHost(), url.getPort());
    socket.setTcpNoDelay(true);
    in = new BufferedInputStream(socket.getInputStream());
    out = new BufferedOutputStream(socket.getOutputStream());
  }

  @Override
  public void submit(long from, int jobs) throws IOException {
    if (jobs == 1) {
      send("PUT " + jobsPath + "/" + Site.id(from), "application/json", Site.PAYLOAD);
    } else {
      ByteArrayOutputStream lines = new ByteArrayOutputStream(jobs * (Site.PAYLOAD.length + 1));
      FileSender.writeLines(lines, from, jobs, LINE);
      send("POST " + jobsPath, "application/x-ndjson", lines.toByteArray());
    }
  }

  @Override
  public void close() throws IOException {
    if (socket != null) {
      socket.close();
    }
  }

  private void send(String request, String type, byte[] body) throws IOException {
    String head = request + " HTTP/1.1\r\n" + headers + "\r\nContent-Type: " + type;
    out.write((head + "\r\nContent-Length: " + body.length + "\r\n\r\n").getBytes(UTF_8));
    out.write(body);
    out.flush();
    String status = line();
    int length = 0;
    for (String header = line(); !header.isEmpty(); header = line()) {
      if (header.regionMatches(/* ignoreCase= */ true, 0, LENGTH, 0, LENGTH.length())) {
        length = Integer.parseInt(header.substring(LENGTH.length()).strip());
      }
    }
    byte[] reply = in.readNBytes(length);
    if (!status.startsWith("HTTP/1.1 201")) {
      throw new IOException(request + " gave " + status + ": " + new String(reply, UTF_8));
    }
  }

  private String line() throws IOException {
    StringBuilder line = new StringBuilder();
    for (int c = in.read(); c != '\n'; c = in.read()) {
      if (c < 0) {
        throw new EOFException("the server closed the connection");
      }
      line.append((char) c);
    }
    return line.toString().strip();
  }
}
