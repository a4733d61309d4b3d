package io.waybill.testkit;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.waybill.job.Claim;
import io.waybill.ledger.checkpoints.CheckpointLedger;
import io.waybill.ledger.checkpoints.Role;
import io.waybill.ledger.checkpoints.Role.Part;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One queue's checkpoints, and which of them the current delivery has reused. */
final class MemoryCheckpoints implements CheckpointLedger {
  private final Map<UUID, Checkpoint> saved = new LinkedHashMap<>();
  private final List<String> reused = new ArrayList<>();

  private final Reruns reruns;
  private final Consumer<String> onGotPast;

  /** {@code onGotPast} is told the id of a job whose failures no longer count. */
  MemoryCheckpoints(Reruns reruns, Consumer<String> onGotPast) {
    this.reruns = reruns;
    this.onGotPast = onGotPast;
  }

  @Override
  public synchronized CompletableFuture<Optional<Found>> reuse(Claim claim, UUID callId, int room) {
    Optional<Checkpoint> found = Optional.ofNullable(saved.get(callId));
    found.ifPresent(checkpoint -> reused.add(checkpoint.step()));
    return completedFuture(
        found
            .map(Checkpoint::value)
            .map(
                value ->
                    new Found(
                        value.bytes().length,
                        new Value(value.bytes().clone(), value.isJson()),
                        null,
                        0)));
  }

  @Override
  public CompletableFuture<Saved> save(Checkpoint checkpoint) {
    boolean first;
    synchronized (this) {
      first = saved.putIfAbsent(checkpoint.callId(), checkpoint) == null;
    }
    Role role = checkpoint.role();
    boolean endsCall =
        role != null
            && role.kind() != Role.Kind.INPUT
            && (role.part() == Part.OUTPUT || role.part() == Part.FAILURE);
    if (first && endsCall && reruns.cutsHere()) {
      return completedFuture(Saved.LATE);
    }
    return completedFuture(first ? Saved.FIRST : Saved.MAYBE_SECOND);
  }

  @Override
  public synchronized CompletableFuture<Entries> record(
      Claim claim, @Nullable UUID only, int room) {
    List<Entry> all =
        recordOf(claim.seq(), claim.stage())
            .filter(each -> only == null || only.equals(each.callId()))
            .map(
                each ->
                    new Entry(
                        each.step(), Objects.requireNonNull(each.role()), each.value(), false))
            .toList();
    return completedFuture(new Entries(0, all));
  }

  @Override
  public CompletableFuture<?> keepRequest(Checkpoint request) {
    // Only `show` reads them.
    return completedFuture(true);
  }

  @Override
  public void markUnasked(Claim claim, List<String> names) {
    // Only `show` reads the marks.
  }

  @Override
  public void forgetFailures(Claim claim) {
    onGotPast.accept(claim.id());
  }

  /** Takes the failures that a function has not got past off its record. */
  synchronized void replay(long seq, int stage) {
    List<Checkpoint> record = recordOf(seq, stage).toList();
    Set<String> passed =
        record.stream()
            .filter(each -> is(each, Part.PASSED))
            .map(Checkpoint::step)
            .collect(Collectors.toSet());
    record.stream()
        .filter(each -> is(each, Part.FAILURE) && !passed.contains(each.step()))
        .forEach(each -> saved.remove(each.callId()));
  }

  /** Whether a function has begun to wait for the signal, and has no outcome of that. */
  synchronized boolean hasNotTaken(long seq, int stage, String signal) {
    return recordOf(seq, stage)
        .filter(each -> each.step().equals(signal))
        .map(Checkpoint::role)
        .toList()
        .equals(List.of(new Role(Role.Kind.SIGNAL, Part.BEGUN)));
  }

  private Stream<Checkpoint> recordOf(long seq, int stage) {
    return saved.values().stream()
        .filter(
            each ->
                each.role() != null && each.claim().seq() == seq && each.claim().stage() == stage);
  }

  private static boolean is(Checkpoint checkpoint, Part part) {
    return checkpoint.role() != null && checkpoint.role().part() == part;
  }

  @Override
  public void discard(Claim claim, UUID callId, String why) {
    reject(claim, List.of(callId));
  }

  @Override
  public synchronized void reject(Claim claim, List<UUID> callIds) {
    callIds.forEach(saved::remove);
  }

  /** The steps reused since the last call. */
  synchronized List<String> takeReused() {
    List<String> steps = List.copyOf(reused);
    reused.clear();
    return steps;
  }
}
