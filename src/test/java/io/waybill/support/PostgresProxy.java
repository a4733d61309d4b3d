package io.waybill.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Stands between a client and PostgreSQL, and knows which SQL each execution runs. */
public final class PostgresProxy extends TcpProxy {
  private static final int PROTOCOL_MAJOR = 3;

  private record Rule(String text, Fault fault) {
    boolean matches(String sql) {
      return fault.active() && sql.contains(text);
    }
  }

  private final List<Rule> holds = new CopyOnWriteArrayList<>();
  private final List<Rule> losses = new CopyOnWriteArrayList<>();
  private final AtomicLong roundTrips = new AtomicLong();
  private volatile Duration delay = Duration.ZERO;

  public PostgresProxy(String url) {
    super(url);
    listen();
  }

  /** Keeps statements whose SQL contains the text, such as "COMMIT", from reaching the server. */
  public Fault hold(String text) {
    return add(holds, text);
  }

  /**
   * Lets one transaction that runs SQL containing the text commit, then cuts its connection in
   * place of the reply. That may be an auto-commit statement; "COMMIT" picks any explicit one.
   */
  public Fault loseCommitReply(String text) {
    return add(losses, text);
  }

  /** Adds this much to every round trip. */
  public Fault delay(Duration perRoundTrip) {
    delay = perRoundTrip;
    return new Fault(() -> delay = Duration.ZERO);
  }

  public long roundTrips() {
    return roundTrips.get();
  }

  @Override
  public void close() {
    super.close();
    holds.forEach(rule -> rule.fault.close());
  }

  private static Fault add(List<Rule> rules, String text) {
    var rule = new Rule(text, new Fault());
    rules.add(rule);
    return rule.fault;
  }

  @Override
  void serve(Link link) {
    var session = new Session(link);
    link.pump(session::copyRequests);
    link.pump(session::copyReplies);
  }

  /** A type byte, a length and a body. */
  private static final class Message {
    final char type;
    final byte[] bytes;
    private int position;

    Message(Link.End from) throws IOException {
      type = (char) from.in.readByte();
      int length = from.in.readInt();
      bytes = new byte[1 + length];
      position = ByteBuffer.wrap(bytes).put((byte) type).putInt(length).position();
      from.in.readFully(bytes, position, bytes.length - position);
    }

    byte nextByte() {
      return bytes[position++];
    }

    String nextString() {
      int start = position;
      while (bytes[position] != 0) {
        position++;
      }
      return new String(bytes, start, position++ - start, UTF_8);
    }
  }

  private final class Session {
    private final Link link;
    private final Map<String, String> prepared = new HashMap<>();
    private volatile @Nullable Fault loss;

    Session(Link link) {
      this.link = link;
    }

    void copyRequests() throws IOException, InterruptedException {
      copyStartup();
      var batch = new ByteArrayOutputStream();
      while (true) {
        Message message = new Message(link.client);
        switch (message.type) {
          case 'P' -> prepared.put(message.nextString(), message.nextString());
          case 'Q' -> beforeRunning(message.nextString());
          case 'B' -> {
            message.nextString();
            beforeRunning(prepared.getOrDefault(message.nextString(), ""));
          }
          default -> {}
        }
        boolean awaitsReply = message.type == 'Q' || message.type == 'S';
        if (awaitsReply) {
          roundTrips.incrementAndGet();
          Thread.sleep(delay.toMillis());
        }
        batch.write(message.bytes);
        if (awaitsReply || link.client.in.available() == 0) {
          link.server.send(batch.toByteArray());
          batch.reset();
        }
      }
    }

    /** Declines encryption, which would hide the SQL. */
    private void copyStartup() throws IOException, InterruptedException {
      while (true) {
        int length = link.client.in.readInt();
        ByteBuffer packet = ByteBuffer.allocate(length).putInt(length);
        packet.put(link.client.read(packet.remaining()));
        boolean asksForEncryption = length == 8 && packet.getShort(4) != PROTOCOL_MAJOR;
        if (!asksForEncryption) {
          link.server.send(packet.array());
          return;
        }
        link.client.send(new byte[] {'N'});
      }
    }

    private void beforeRunning(String sql) throws InterruptedException {
      for (Rule rule : holds) {
        if (rule.matches(sql)) {
          rule.fault.hit();
          rule.fault.awaitMended();
        }
      }
      for (Rule rule : losses) {
        if (rule.matches(sql) && rule.fault.hits() == 0) {
          loss = rule.fault;
        }
      }
    }

    void copyReplies() throws IOException, InterruptedException {
      var batch = new ByteArrayOutputStream();
      boolean failed = false;
      while (true) {
        Message message = new Message(link.server);
        batch.write(message.bytes);
        failed |=
            message.type == 'E' || (message.type == 'C' && message.nextString().equals("ROLLBACK"));
        Fault armed = loss;
        boolean ready = message.type == 'Z';
        if (ready && message.nextByte() == 'I') {
          if (armed != null && !failed && armed.active() && armed.firstHit()) {
            link.cut();
            return;
          }
          loss = null;
          failed = false;
        }
        // While a loss is armed, nothing goes back before it is known whether this was the commit.
        if (ready || message.type == 'E' || (armed == null && link.server.in.available() == 0)) {
          link.client.send(batch.toByteArray());
          batch.reset();
        }
      }
    }
  }
}
