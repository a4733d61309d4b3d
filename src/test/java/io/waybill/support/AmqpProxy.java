package io.waybill.support;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.impl.AMQImpl;
import com.rabbitmq.client.impl.Method;
import io.waybill.broker.connection.Link;
import io.waybill.support.Frame.Direction;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Records what crosses an AMQP 0-9-1 wire, and drops or holds chosen frames. */
public final class AmqpProxy extends TcpProxy {
  private static final int PROTOCOL_HEADER_BYTES = 8;
  private static final int FRAME_HEADER_BYTES = 7;

  private final Queue<Frame> frames = new ConcurrentLinkedQueue<>();
  private final Queue<Rule> rules = new ConcurrentLinkedQueue<>();
  private final Map<Integer, Link> links = new ConcurrentHashMap<>();

  private final Predicate<Frame> keep;

  public AmqpProxy(String url) {
    this(url, frame -> true);
  }

  /** Shows {@code keep} each frame before it is passed on, and records only those that it picks. */
  public AmqpProxy(String url, Predicate<Frame> keep) {
    super(url);
    this.keep = keep;
    listen();
  }

  /** Every frame so far in order of arrival, dropped and held ones included. */
  public List<Frame> frames() {
    return List.copyOf(frames);
  }

  public List<Frame> frames(Predicate<Frame> filter) {
    return frames.stream().filter(filter).toList();
  }

  public List<Frame> frames(Frame.Kind kind) {
    return frames(frame -> frame.is(kind));
  }

  /** The first frame that matches, waiting for one if need be. */
  public Frame awaitFrame(Predicate<Frame> filter) {
    Patience.until("a matching frame", () -> frames.stream().anyMatch(filter));
    return frames(filter).get(0);
  }

  /** Loses matching frames, content included. Dropping a publish shifts the later confirms. */
  public Fault drop(Predicate<Frame> filter) {
    return add(new Rule(filter, false));
  }

  /** Keeps matching frames back until the fault is closed. Other frames overtake them. */
  public Fault hold(Predicate<Frame> filter) {
    return add(new Rule(filter, true));
  }

  /**
   * Makes the broker close the channel of this frame, and only that, by acking an unknown tag in
   * the client's name. That ack is not recorded.
   */
  public void closeChannelOf(Frame frame) throws IOException, InterruptedException {
    var ack = new AMQImpl.Basic.Ack(Integer.MAX_VALUE, false);
    links.get(frame.connection()).server.send(encode(ack, frame.channel()));
  }

  /** Tells the client that this frame's connection is blocked, as a broker's alarm does. */
  public void blockConnectionOf(Frame frame, String reason)
      throws IOException, InterruptedException {
    links.get(frame.connection()).client.send(encode(new AMQImpl.Connection.Blocked(reason), 0));
  }

  private static byte[] encode(Method method, int channel) throws IOException {
    var bytes = new ByteArrayOutputStream();
    method.toFrame(channel).writeTo(new DataOutputStream(bytes));
    return bytes.toByteArray();
  }

  private Fault add(Rule rule) {
    rules.add(rule);
    return rule.fault;
  }

  @Override
  void serve(Link link) {
    links.put(link.number, link);
    var channels = new ConcurrentHashMap<Integer, ChannelMemory>();
    link.pump(
        () -> {
          link.server.send(link.client.read(PROTOCOL_HEADER_BYTES));
          copy(link, Direction.TO_BROKER, channels);
        });
    link.pump(() -> copy(link, Direction.TO_CLIENT, channels));
  }

  private void copy(Link link, Direction direction, Map<Integer, ChannelMemory> channels)
      throws IOException, InterruptedException {
    Link.End from = direction == Direction.TO_BROKER ? link.client : link.server;
    Link.End to = direction == Direction.TO_BROKER ? link.server : link.client;
    var partial = new HashMap<Integer, Command>();
    while (true) {
      ByteBuffer header = ByteBuffer.wrap(from.read(FRAME_HEADER_BYTES));
      int type = header.get();
      int channel = Short.toUnsignedInt(header.getShort());
      byte[] payloadAndEnd = from.read(header.getInt() + 1);
      Command command = partial.computeIfAbsent(channel, number -> new Command());
      if (!command.completedBy(type, header.array(), payloadAndEnd)) {
        continue;
      }
      partial.remove(channel);
      byte[] bytes = command.bytes.toByteArray();
      if (command.method == null) {
        to.send(bytes);
        continue;
      }
      if (command.method instanceof AMQP.Channel.Open) {
        channels.remove(channel);
      }
      Frame frame =
          channels
              .computeIfAbsent(channel, number -> new ChannelMemory())
              .explain(command.toFrame(link.number, channel, direction));
      if (keep.test(frame)) {
        frames.add(frame);
      }
      if (rules.stream().noneMatch(rule -> rule.catches(frame, () -> to.send(bytes)))) {
        to.send(bytes);
      }
    }
  }

  /** A method frame with its content frames, or a heartbeat. */
  private static final class Command {
    final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    @Nullable Method method;
    AMQP.@Nullable BasicProperties properties;
    long missingBody;

    boolean completedBy(int type, byte[] header, byte[] payloadAndEnd) throws IOException {
      bytes.write(header);
      bytes.write(payloadAndEnd);
      var payload = new DataInputStream(new ByteArrayInputStream(payloadAndEnd));
      if (type == AMQP.FRAME_METHOD) {
        method = AMQImpl.readMethodFrom(payload);
        return !method.hasContent();
      }
      if (type == AMQP.FRAME_HEADER) {
        properties = (AMQP.BasicProperties) AMQImpl.readContentHeaderFrom(payload);
        missingBody = properties.getBodySize();
      } else if (type == AMQP.FRAME_BODY) {
        missingBody -= payloadAndEnd.length - 1;
      }
      return missingBody == 0;
    }

    Frame toFrame(int connection, int channel, Direction direction) {
      List<String> ids =
          properties == null || properties.getMessageId() == null
              ? List.of()
              : List.of(properties.getMessageId());
      return new Frame(Instant.now(), connection, channel, direction, method, properties, ids, "");
    }
  }

  private final class Rule {
    final Fault fault = new Fault(this::release);
    private final Predicate<Frame> filter;
    private final boolean keeps;
    private final List<Pump> kept = new ArrayList<>();

    Rule(Predicate<Frame> filter, boolean keeps) {
      this.filter = filter;
      this.keeps = keeps;
    }

    synchronized boolean catches(Frame frame, Pump forward) {
      if (!rules.contains(this) || !filter.test(frame)) {
        return false;
      }
      if (keeps) {
        kept.add(forward);
      }
      fault.hit();
      return true;
    }

    private synchronized void release() {
      for (Pump forward : kept) {
        try {
          forward.run();
        } catch (IOException connectionGone) {
          // A held frame dies with its connection.
        } catch (InterruptedException e) {
          Thread.currentThread().interrupt();
        }
      }
      rules.remove(this);
    }
  }
}
