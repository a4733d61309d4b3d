package io.waybill.chaos;

import com.zaxxer.hikari.HikariDataSource;
import io.waybill.support.Database;
import io.waybill.support.Jar;
import io.waybill.support.PostgresProxy;
import io.waybill.support.Servers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/** Private servers, proxies in front of them, the counting service, and workers that use them. */
final class Rig implements AutoCloseable {
  private static final String ROUTES = "chaos.camel.yaml";

  final Pace pace;
  final Path folder;
  final Servers servers;
  final Database database;
  final PostgresProxy postgres;
  final Wire wire;
  final CountingService service;
  final Jar jar;
  final Fleet fleet;

  // Scripts poll the ledger, and a login for each look would cost more than the look.
  private final HikariDataSource pool = new HikariDataSource();
  private final Deque<Runnable> undo = new ArrayDeque<>();

  // Servers run detached, so after Ctrl-C nothing else would stop them.
  private final Thread onExit = new Thread(this::dismantle);

  Rig(Pace pace, int nodes) throws IOException {
    this.pace = pace;
    Runtime.getRuntime().addShutdownHook(onExit);
    try {
      folder = Files.createDirectories(Path.of("target", "chaos", Servers.uniqueName("rig")));
      try (InputStream routes = Rig.class.getResourceAsStream(ROUTES)) {
        Files.copy(routes, folder.resolve(ROUTES));
      }
      servers = Servers.up("--nodes", Integer.toString(nodes));
      onClose(servers::down);
      database = servers.freshDatabase();
      database.execute("CREATE TABLE effect (job text NOT NULL, call text NOT NULL)");
      database.admin().execute("ALTER SYSTEM SET track_commit_timestamp = on");
      servers.kill("postgres").close();

      pool.setDataSource(database.dataSource());
      pool.setMaximumPoolSize(2);
      onClose(pool::close);
      postgres = new PostgresProxy(database.url());
      onClose(postgres::close);
      wire = Wire.to(servers.amqpNodes());
      onClose(wire::close);
      service = new CountingService();
      onClose(service::close);
      jar = jar(wire.url(), postgres.url());
      fleet = new Fleet(jar.withTestClasses().withEnv(Step.SERVICE_URL, service.url()), folder);
      onClose(fleet::close);
      fleet.fill();
      wire.awaitConsumers(Instant.MIN, Fleet.SIZE, List.of(Queue.values()));
    } catch (IOException | RuntimeException | AssertionError e) {
      close();
      throw e;
    }
  }

  Jar jar(String amqpUrl, String dbUrl) {
    var configured = new Jar(amqpUrl, dbUrl);
    for (Map.Entry<String, String> setting : pace.settings().entrySet()) {
      configured = configured.withEnv(setting.getKey(), setting.getValue());
    }
    return configured;
  }

  <T> List<T> query(String sql, Database.RowReader<T> reader, Object... parameters) {
    return Database.query(pool, sql, reader, parameters);
  }

  private synchronized void onClose(Runnable step) {
    undo.push(step);
  }

  private synchronized void dismantle() {
    while (!undo.isEmpty()) {
      undo.pop().run();
    }
  }

  @Override
  public void close() {
    dismantle();
    Runtime.getRuntime().removeShutdownHook(onExit);
  }
}
