package io.waybill.ledger.reports;

import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import io.waybill.ledger.reports.Listings.Page;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads which signals jobs wait for, and what is stored of what each is about. */
public final class OpenWaits {
  private static final Sql AWAITED = Sql.of(OpenWaits.class, "awaited-signals");

  /**
   * A job, and one of its waits unless {@code since} is null.
   *
   * @param name the signal's; null for a route's sleep
   * @param stored the start of a function's terms, or else of the exchange that a route has saved
   */
  @SuppressWarnings("ArrayRecordComponent") // It is large, never changed and never compared.
  public record Open(
      long seq,
      String queue,
      String id,
      @Nullable String tenant,
      @Nullable String name,
      @Nullable String waitId,
      @Nullable Instant since,
      @Nullable Instant until,
      boolean ofFunction,
      byte @Nullable [] stored) {}

  /** How many bytes to read for each wait, and for all of them. */
  public record Room(int bytes, int allBytes) {}

  private final Ledger ledger;

  public OpenWaits(Ledger ledger) {
    this.ledger = ledger;
  }

  public List<Open> of(String queue, String id, Room room) {
    return read(List.of(queue), id, null, 0, 1, room);
  }

  /** Those of up to {@code limit} parked jobs, in the order submitted. Start after 0. */
  public Page<Open> page(
      List<String> queues, @Nullable String tenant, long after, int limit, Room room) {
    List<Open> read = read(queues, "", tenant, after, limit + 1, room);
    Long last = Page.of(read.stream().map(Open::seq).distinct().toList(), limit, seq -> seq).next();
    return new Page<>(
        read.stream().filter(each -> last == null || each.seq() <= last).toList(), last);
  }

  private List<Open> read(
      List<String> queues, String id, @Nullable String tenant, long after, int limit, Room room) {
    Parameters wanted =
        new Parameters()
            .texts("queues", queues, queue -> queue)
            .with("id", id)
            .with("tenant", Objects.toString(tenant, ""))
            .with("after", after)
            .with("limit", limit)
            .with("bytes", room.bytes())
            .with("allBytes", room.allBytes());
    return Row.allAs(Open.class, ledger.run(AWAITED, wanted));
  }
}
