package io.waybill.ledger.checkpoints;

import io.waybill.job.Claim;
import io.waybill.ledger.db.GroupCommit;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A {@link CheckpointLedger} in PostgreSQL, group-committed. */
public final class StoredCheckpoints implements CheckpointLedger {
  private static final Sql SAVE = Sql.of(StoredCheckpoints.class, "save-checkpoints");
  private static final Sql KEEP = Sql.of(StoredCheckpoints.class, "keep-requests");
  private static final Sql REUSE = Sql.of(StoredCheckpoints.class, "reuse-checkpoints");
  private static final Sql DISCARD = Sql.of(StoredCheckpoints.class, "discard-reply");
  private static final Sql REJECT = Sql.of(StoredCheckpoints.class, "reject-checkpoints");

  private static final Sql RECORD = Sql.of(StoredCheckpoints.class, "read-record");
  private static final Sql UNASKED = Sql.of(StoredCheckpoints.class, "mark-unasked");
  private static final Sql FORGET = Sql.of(StoredCheckpoints.class, "forget-failures");

  private record Range(Claim claim, UUID first, UUID last, int room) {}

  private record Wanted(Claim claim, UUID callId, int room) {}

  private final Ledger ledger;
  private final long worker;
  private final GroupCommit<Checkpoint, Saved> saves;
  private final GroupCommit<Checkpoint, Boolean> requests;
  private final GroupCommit<Range, Entries> records;
  private final GroupCommit<Wanted, Optional<Found>> reuses;

  public StoredCheckpoints(Ledger ledger, long worker) {
    this.ledger = ledger;
    this.worker = worker;
    saves = new GroupCommit<>(ledger, this::saveAll, each -> each.value().bytes().length);
    requests = new GroupCommit<>(ledger, this::keepAll, each -> each.value().bytes().length);
    records = new GroupCommit<>(ledger, this::readAll, Range::room);
    reuses = new GroupCommit<>(ledger, this::reuseAll, Wanted::room);
  }

  /** Adds the arguments of {@code waybill.save_checkpoints} to a statement's. */
  public static Parameters columns(Parameters parameters, List<Checkpoint> all) {
    return parameters
        .numbers("seqs", all, each -> each.claim().seq())
        .numbers("stages", all, each -> each.claim().stage())
        .numbers("attempts", all, each -> each.claim().attempt())
        .texts("callIds", all, each -> each.callId().toString())
        .texts("steps", all, Checkpoint::step)
        .texts("stepIds", all, Checkpoint::stepId)
        .numbers("millis", all, each -> each.took() == null ? -1 : each.took().toMillis())
        .texts("kinds", all, each -> each.role() == null ? null : each.role().kind().word())
        .texts("parts", all, each -> each.role() == null ? null : each.role().part().word())
        .flags("json", all, each -> each.value().isJson())
        .bytes("values", all, each -> each.value().bytes());
  }

  @Override
  public CompletableFuture<Optional<Found>> reuse(Claim claim, UUID callId, int room) {
    return reuses.add(new Wanted(claim, callId, room));
  }

  @Override
  public CompletableFuture<Saved> save(Checkpoint checkpoint) {
    return saves.add(checkpoint);
  }

  @Override
  public CompletableFuture<?> keepRequest(Checkpoint request) {
    return requests.add(request);
  }

  @Override
  public CompletableFuture<Entries> record(Claim claim, @Nullable UUID only, int room) {
    return records.add(
        only == null
            ? new Range(claim, new UUID(0, 0), new UUID(-1, -1), room)
            : new Range(claim, only, only, room));
  }

  @Override
  public void markUnasked(Claim claim, List<String> names) {
    Parameters unasked = of(claim).texts("names", names, name -> name);
    ledger.runUntilHeld(UNASKED, unasked);
  }

  @Override
  public void forgetFailures(Claim claim) {
    ledger.runUntilHeld(FORGET, of(claim));
  }

  @Override
  public void discard(Claim claim, UUID callId, String why) {
    Parameters reply = of(claim).with("callId", callId.toString()).with("why", why);
    ledger.runUntilHeld(DISCARD, reply);
  }

  @Override
  public void reject(Claim claim, List<UUID> callIds) {
    Parameters rejected =
        of(claim).with("attempt", claim.attempt()).texts("callIds", callIds, UUID::toString);
    ledger.runUntilHeld(REJECT, rejected);
  }

  private Parameters of(Claim claim) {
    return new Parameters()
        .with("seq", claim.seq())
        .with("worker", worker)
        .with("claim", claim.token());
  }

  private <T> Parameters claims(List<T> all, Function<T, Claim> claim) {
    return new Parameters()
        .with("worker", worker)
        .numbers("seqs", all, each -> claim.apply(each).seq())
        .numbers("claims", all, each -> claim.apply(each).token())
        .numbers("attempts", all, each -> claim.apply(each).attempt());
  }

  private List<Boolean> keepAll(List<Checkpoint> all) {
    ledger.run(KEEP, columns(claims(all, Checkpoint::claim), all));
    return Collections.nCopies(all.size(), true);
  }

  private List<Saved> saveAll(List<Checkpoint> all) {
    return Row.byInput(all.size(), ledger.run(SAVE, columns(claims(all, Checkpoint::claim), all)))
        .stream()
        .map(held -> held.map(row -> row.flag("all_new") ? Saved.FIRST : Saved.MAYBE_SECOND))
        .map(saved -> saved.orElse(Saved.LATE))
        .toList();
  }

  private List<Entries> readAll(List<Range> all) {
    Parameters wanted =
        claims(all, Range::claim)
            .texts("firsts", all, each -> each.first().toString())
            .texts("lasts", all, each -> each.last().toString())
            .numbers("rooms", all, Range::room);
    // Each has at least one row.
    return ledger.run(RECORD, wanted).stream()
        .collect(Collectors.groupingBy(row -> row.integer("n"), TreeMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(StoredCheckpoints::entries)
        .toList();
  }

  private static Entries entries(List<Row> rows) {
    long size = rows.get(0).number("size");
    if (!rows.get(0).has("step")) {
      return new Entries(size, size == 0 ? List.of() : null);
    }
    return new Entries(
        size,
        rows.stream()
            .map(
                row ->
                    new Entry(
                        row.text("step"),
                        Role.of(row.text("kind"), row.text("part")),
                        new Value(row.bytes("value"), row.flag("is_json")),
                        row.flag("unasked")))
            .toList());
  }

  private List<Optional<Found>> reuseAll(List<Wanted> all) {
    Parameters wanted =
        claims(all, Wanted::claim)
            .texts("callIds", all, each -> each.callId().toString())
            .numbers("rooms", all, Wanted::room);
    return Row.byInput(all.size(), ledger.run(REUSE, wanted)).stream()
        .map(found -> found.map(StoredCheckpoints::found))
        .toList();
  }

  private static Found found(Row row) {
    if (!row.has("size")) {
      return Found.BATCHED;
    }
    return new Found(
        row.number("size"),
        row.has("value") ? new Value(row.bytes("value"), row.flag("is_json")) : null,
        row.textOrNull("reply_to"),
        row.number("asked_in"));
  }
}
