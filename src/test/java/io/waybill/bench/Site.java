package io.waybill.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.zaxxer.hikari.HikariDataSource;
import io.waybill.support.Child;
import io.waybill.support.Database;
import io.waybill.support.Patience;
import io.waybill.support.Servers;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import org.postgresql.ds.PGSimpleDataSource;

/** A fresh database and queue name for one contestant, on the servers that all of them share. */
final class Site implements AutoCloseable {
  static final byte[] PAYLOAD = payload(1024);
  static final String PAYLOAD_TEXT = new String(PAYLOAD, UTF_8);

  final String amqpUrl = Servers.shared().amqpUrl();
  final Database db = Servers.shared().freshDatabase();
  final String queue = Servers.uniqueName("bench");
  final String parents = queue + "-parents";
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

  /** For the peers. */
  HikariDataSource pool(int size) {
    PGSimpleDataSource source = (PGSimpleDataSource) db.dataSource();
    source.setReWriteBatchedInserts(true);
    // A plan that was made for an empty queue would read the whole of a full one.
    source.setOptions("-c enable_seqscan=off -c jit=off");
    HikariDataSource pool = new HikariDataSource();
    pool.setDataSource(source);
    pool.setMaximumPoolSize(size);
    return pool;
  }

  /** Starts a command of the packaged jar, with no JVM option but the heap. */
  Child jar(Map<String, String> settings, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(List.of("-Xmx256m", "-jar", "target/waybill.jar"));
    command.addAll(List.of(arguments));
    return start(command, settings);
  }

  /** Starts a program that finds this site's servers in its environment. */
  Child start(List<String> command, Map<String, String> settings) {
    Map<String, String> environment =
        new HashMap<>(Map.of("WAYBILL_AMQP_URL", amqpUrl, "WAYBILL_DB_URL", db.url()));
    environment.putAll(settings);
    return new Child(command, environment);
  }

  /** A session may keep its counts to itself until it ends, so this waits for all to end. */
  void awaitStatistics() {
    String sessions =
        "select count(*) from pg_stat_activity where datname = ? and usename = datname";
    Patience.until("the sessions' end", () -> db.admin().number(sessions, db.name()) == 0);
  }

  /** For the peers; Waybill declares its own. */
  void declareQuorumQueue() throws Exception {
    try (Channel channel = amqp.createChannel()) {
      channel.queueDeclare(queue, true, false, false, Map.of("x-queue-type", "quorum"));
    }
  }

  static String[] ids(long from, int jobs) {
    return LongStream.range(from, from + jobs).mapToObj(Site::id).toArray(String[]::new);
  }

  static String id(long number) {
    return "job-" + (1_000_000_000 + number);
  }

  @Override
  public void close() throws Exception {
    try (db;
        amqp;
        Channel channel = amqp.createChannel()) {
      for (String name : List.of(queue, parents)) {
        channel.queueDelete(name);
        channel.queueDelete(name + ".dead");
      }
    }
  }
}
