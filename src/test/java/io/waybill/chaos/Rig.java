package io.waybill.chaos;

import com.zaxxer.hikari.HikariDataSource;
import io.waybill.support.Database;
import io.waybill.support.Fault;
import io.waybill.support.Jar;
import io.waybill.support.PostgresProxy;
import io.waybill.support.Servers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.stream.Stream;

/** Private servers, proxies in front of them, the counting service, and workers that use them. */
final class Rig implements AutoCloseable {
  private static final String ROUTES = "chaos.camel.yaml";

  /**
   * Notes the number of each reply that the ledger records, as a checkpoint or as a good call, in
   * the same transaction. The ledger's own rows would not do: they are rewritten, and deleted at
   * done.
   */
  private static final String NOTE_RECORDS =
      """
      CREATE TABLE recorded (number text);
      CREATE INDEX ON recorded (number);
      CREATE FUNCTION note_checkpoint() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        INSERT INTO public.recorded
          SELECT coalesce(substring(start FROM '#([0-9]+)'), substring(start FROM '[0-9]+'))
          FROM encode(substr(NEW.value, 1, 600), 'escape') AS start;
        RETURN NEW;
      END $$;
      CREATE FUNCTION note_call() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN INSERT INTO public.recorded VALUES (NEW.request_id); RETURN NULL; END';
      CREATE TRIGGER note BEFORE INSERT ON waybill.checkpoint
        FOR EACH ROW WHEN (NEW.kind IS NULL OR NEW.kind IN ('step', 'model') AND NEW.part = 'output')
        EXECUTE FUNCTION note_checkpoint();
      CREATE TRIGGER note AFTER UPDATE OF outcome ON waybill.call
        FOR EACH ROW WHEN (NEW.outcome = 'ok') EXECUTE FUNCTION note_call()
      """;

  /** Waybill searches 15 minutes for a batch whose create was lost. This makes that 15 seconds. */
  private static final String SHORTEN_SEARCHES =
      """
      UPDATE waybill.batch SET unreadable_since = unreadable_since - skip, deadline = deadline - skip
      FROM CAST('15 min' AS interval) AS skip
      WHERE state = 'creating' AND now() - unreadable_since BETWEEN interval '15 s' AND skip
      RETURNING id
      """;

  final Pace pace;
  final Path folder;
  final Servers servers;
  final Database database;
  final PostgresProxy postgres;
  final Wire wire;
  final CountingService service;
  final Providers providers;
  final Jar jar;
  final Fleet fleet;
  final Pythons pythons;

  // Scripts poll the ledger, and a login for each look would cost more than the look.
  private final HikariDataSource pool = new HikariDataSource();
  private final Deque<Runnable> undo = new ArrayDeque<>();

  // Servers run detached, so after Ctrl-C nothing else would stop them.
  private final Thread onExit = new Thread(this::dismantle);

  /** The options are those of {@code bin/services up}. */
  Rig(Pace pace, List<String> options) throws IOException {
    this.pace = pace;
    Runtime.getRuntime().addShutdownHook(onExit);
    try {
      folder = Files.createDirectories(Path.of("target", "chaos", Servers.uniqueName("rig")));
      boolean heavy = pace.equals(Pace.HEAVY);
      for (Deploy deploy : Deploy.values()) {
        writeRoutes(
            deploy.name(), deploy.routes(read(ROUTES)) + (heavy ? read("ticks.camel.yaml") : ""));
      }
      writeRoutes(Fleet.SPECIAL, read(ROUTES) + read("special.camel.yaml"));
      servers = Servers.up(options.toArray(String[]::new));
      onClose(servers::down);
      onClose(() -> servers.copyLogs(folder));
      database = servers.freshDatabase();
      database.execute("CREATE TABLE effect (job text COLLATE \"C\" NOT NULL, call text NOT NULL)");
      database.execute("CREATE INDEX ON effect (job)");
      database.admin().execute("ALTER SYSTEM SET track_commit_timestamp = on");
      database.admin().execute("ALTER SYSTEM SET log_min_duration_statement = '2s'");
      database.admin().execute("ALTER SYSTEM SET log_parameter_max_length = 0");
      servers.kill("postgres").close();

      pool.setDataSource(database.dataSource());
      pool.setMaximumPoolSize(3);
      // Its plans are made while the ledger is tiny, and kept while it grows to millions of jobs.
      pool.setConnectionInitSql("SET enable_seqscan = off; SET jit = off");
      onClose(pool::close);
      postgres = new PostgresProxy(database.url());
      onClose(postgres::close);
      wire = new Wire(servers.amqpNodes(), id -> !heavy || Episode.mayOwn(id));
      onClose(wire::close);
      service = new CountingService();
      onClose(service::close);
      providers = new Providers(service);
      onClose(providers::close);
      jar = jar(wire.url(), postgres.url());
      Jar worker =
          providers
              .configure(jar)
              .withTestClasses()
              .withEnv("WAYBILL_HTTP_PORT", "0")
              .withJvmOption("-XX:TieredStopAtLevel=" + (heavy ? 4 : 1))
              // As bin/waybill starts a worker.
              .withJvmOption("-XX:FreqInlineSize=50")
              .withJvmOption("-Dhttp.maxConnections=1000")
              .withEnv("CHAOS_SLOTS", Integer.toString(pace.slots()))
              .withEnv(Step.SERVICE_URL, service.url())
              .withEnv("WAYBILL_MODEL_COUNTING_URL", service.url());
      fleet = new Fleet(worker, folder);
      onClose(fleet::close);
      fleet.fill();
      wire.awaitConsumers(Instant.MIN, Fleet.SIZE, Queue.COMMON);
      database.execute(NOTE_RECORDS);
      String create =
          "token create python --queue python --rights work --model first --model second";
      pythons = new Pythons(this, jar.run(create.split(" ", -1)).orFail().strip());
      onClose(pythons::close);
      pythons.fill();
      onClose(everySecond(() -> query(SHORTEN_SEARCHES, row -> true))::close);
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

  /** Until the result is closed, whenever the database answers. */
  static Fault everySecond(Runnable look) {
    var timer = new Timer("every second", true);
    timer.schedule(
        new TimerTask() {
          @Override
          public void run() {
            try {
              look.run();
            } catch (IllegalStateException databaseAway) {
              // Nothing changes in it meanwhile.
            }
          }
        },
        0,
        1000);
    return new Fault(timer::cancel);
  }

  /** Runs a command such as {@code pause} on a queue, and on these jobs if it takes any. */
  void command(String name, Queue queue, String... ids) {
    Stream<String> command = Stream.of(name, queue.toString());
    jar.run(Stream.concat(command, Stream.of(ids)).toArray(String[]::new)).orFail();
  }

  /** The ledger's private table that holds results, for the faults that cannot do without it. */
  String resultsTable() {
    return database
        .column(
            "SELECT c.oid::regclass FROM pg_class c JOIN pg_attribute ON attrelid = c.oid"
                + " WHERE relnamespace = 'waybill'::regnamespace AND relkind = 'r'"
                + " AND attname = 'result'")
        .get(0);
  }

  private static String read(String resource) throws IOException {
    try (InputStream routes = Rig.class.getResourceAsStream(resource)) {
      return new String(routes.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  private void writeRoutes(String subfolder, String routes) throws IOException {
    Files.writeString(Files.createDirectories(folder.resolve(subfolder)).resolve(ROUTES), routes);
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
