package io.waybill.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.zaxxer.hikari.HikariDataSource;
import io.waybill.support.Child;
import io.waybill.support.Database;
import io.waybill.support.Servers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** A fresh database and queue name for one contestant, on the servers that all of them share. */
final class Site implements AutoCloseable {
  final String amqpUrl = Servers.shared().amqpUrl();
  final Database db = Servers.shared().freshDatabase();
  final String queue = Servers.uniqueName("bench");
  final Connection amqp;

  Site() throws Exception {
    amqp = Servers.shared().amqp();
  }

  /** A JSON object of exactly {@code size} bytes that does not compress. */
  static byte[] payload(int size) {
    byte[] noise = new byte[size];
    new Random(1).nextBytes(noise);
    String text = Base64.getEncoder().encodeToString(noise).substring(0, size - 11);
    return ("{\"text\":\"" + text + "\"}").getBytes(UTF_8);
  }

  HikariDataSource pool(int size) {
    HikariDataSource pool = new HikariDataSource();
    pool.setDataSource(db.dataSource());
    pool.setMaximumPoolSize(size);
    return pool;
  }

  /** Starts a command of the packaged jar, with no JVM option but the heap. */
  Child jar(String dbUrl, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx256m", "-jar", "target/waybill.jar"));
    command.addAll(List.of(arguments));
    return new Child(command, Map.of("WAYBILL_AMQP_URL", amqpUrl, "WAYBILL_DB_URL", dbUrl));
  }

  /** For the peers; Waybill declares its own. */
  void declareQuorumQueue() throws Exception {
    try (Channel channel = amqp.createChannel()) {
      channel.queueDeclare(queue, true, false, false, Map.of("x-queue-type", "quorum"));
    }
  }

  /** Persistent 1 KiB messages, with the ids {@code from} and up. */
  void publish(long from, int count) throws Exception {
    byte[] body = payload(1024);
    try (Channel channel = amqp.createChannel()) {
      channel.confirmSelect();
      for (int i = 0; i < count; i++) {
        var properties = new AMQP.BasicProperties.Builder().deliveryMode(2).messageId(id(from + i));
        channel.basicPublish("", queue, properties.build(), body);
        if (i % 5000 == 4999 || i == count - 1) {
          channel.waitForConfirmsOrDie();
        }
      }
    }
  }

  static String id(long number) {
    return "job-" + (1_000_000_000 + number);
  }

  @Override
  public void close() throws Exception {
    try (db;
        amqp;
        Channel channel = amqp.createChannel()) {
      channel.queueDelete(queue);
      channel.queueDelete(queue + ".dead");
    }
  }
}
