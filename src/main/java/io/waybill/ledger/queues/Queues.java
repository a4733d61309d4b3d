package io.waybill.ledger.queues;

import io.waybill.job.payload.Format;
import io.waybill.job.worker.WorkerOptions;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.runtime.text.BadInput;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The queues that workers have registered. */
public final class Queues {
  private static final Sql REGISTER = Sql.of(Queues.class, "register-queue");
  private static final Sql ALL = Sql.of(Queues.class, "queues");

  /**
   * A queue with the options of the worker that it follows; {@code declared} is false if others
   * manage it, and {@code remote} is true if it belongs to remote functions.
   */
  public record Queue(
      String name,
      Format format,
      boolean declared,
      @Nullable Duration ttl,
      boolean paused,
      boolean remote) {}

  private final Ledger ledger;

  public Queues(Ledger ledger) {
    this.ledger = ledger;
  }

  /** Makes the queue known, and says whether it is paused. A known queue keeps its options. */
  public boolean register(WorkerOptions options) {
    return register(
        options.queue(),
        columns(options.queue(), options.format(), options.declare(), options.ttl()),
        options.remote());
  }

  public boolean register(String name, Format format, boolean declared, @Nullable Duration ttl) {
    return register(name, columns(name, format, declared, ttl), /* remote= */ false);
  }

  private boolean register(String name, Parameters columns, boolean remote) {
    Row queue = ledger.query(REGISTER, columns.with("remote", remote)).get(0);
    if (queue.flag("remote") != remote) {
      throw belongsToOthers(name, !remote);
    }
    return queue.flag("paused");
  }

  /** Otherwise a token could take a route's jobs, and neither could go on with the other's. */
  public static BadInput belongsToOthers(String queue, boolean remote) {
    return new BadInput(
        "the queue %s belongs to %s; choose another name, or remove it with `waybill queue delete`"
            .formatted(queue, remote ? "remote functions" : "a route"));
  }

  static Parameters columns(String name, Format format, boolean declared, @Nullable Duration ttl) {
    return new Parameters()
        .with("queue", name)
        .with("format", format.toString())
        .with("declared", declared)
        .with("ttl", ttl == null ? -1 : ttl.toMillis());
  }

  public List<Queue> all() {
    return ledger.query(ALL, new Parameters()).stream().map(Queues::queue).toList();
  }

  public List<String> names(Predicate<String> chosen) {
    return all().stream().map(Queue::name).filter(chosen).toList();
  }

  /** The queue called {@code name}. An unknown one is refused, with the known ones listed. */
  public Queue named(String name) {
    List<Queue> all = all();
    return all.stream()
        .filter(queue -> queue.name().equals(name))
        .findFirst()
        .orElseThrow(() -> unknown(name, all));
  }

  private static BadInput unknown(String name, List<Queue> all) {
    String known = all.stream().map(Queue::name).collect(Collectors.joining(", "));
    return new BadInput(
        "unknown queue '"
            + name
            + "' (known: "
            + (all.isEmpty() ? "none" : known)
            + "); a queue becomes known when a route or a function first runs for it");
  }

  private static Queue queue(Row row) {
    return new Queue(
        row.text("name"),
        Format.of(row.text("format")),
        row.flag("declared"),
        row.has("ttl_millis") ? Duration.ofMillis(row.number("ttl_millis")) : null,
        row.flag("paused"),
        row.flag("remote"));
  }
}
