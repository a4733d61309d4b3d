package io.waybill.ledger.property;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.ledger.batches.BatchRequest;
import io.waybill.ledger.batches.Batches;
import io.waybill.ledger.batches.StoredBatch;
import io.waybill.ledger.calls.Calls;
import io.waybill.ledger.db.Ledger;
import io.waybill.support.ClockedPostgres;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.IntStream;

/** Takes batches through the ledger's classes, in the place of two workers' batch services. */
final class RealBatches {
  private static final List<String> QUEUES = List.of(RealLedger.QUEUE);
  private static final Duration QUIET = Duration.ofSeconds(3);

  /** A batch in the hands of one worker. */
  private record Hold(int batch, int worker) {}

  private final Ledger ledger;
  private final ClockedPostgres clock;
  private final Map<UUID, Integer> numbers = new HashMap<>();
  private final Map<Hold, StoredBatch> held = new HashMap<>();
  private final Map<Integer, List<String>> bodies = new HashMap<>();
  private final List<Hold> sending = new ArrayList<>();

  RealBatches(Ledger ledger, ClockedPostgres clock) {
    this.ledger = ledger;
    this.clock = clock;
  }

  static String sort(Duration length) {
    return BatchRequest.sort(RealLedger.QUEUE, RealCalls.TARGET, "/chat", length, Map.of());
  }

  /** Gives the new batch's requests in the order of their lines. */
  List<String> gather(BatchStep.Gather step) {
    clock.pass(QUIET);
    Batches batches = new Batches(ledger, step.worker());
    boolean more = true;
    while (more) {
      more = batches.tidy(QUEUES);
    }
    Optional<StoredBatch> begun =
        batches.ready(QUEUES).stream()
            .filter(ready -> ready.sort().equals(sort(Duration.ofMinutes(step.length()))))
            .findAny()
            .flatMap(ready -> batches.gather(ready, "account"));
    if (begun.isEmpty()) {
      return List.of();
    }
    StoredBatch batch = begun.get();
    batch.fill(RealLedger.ROOM, Integer.MAX_VALUE);
    List<String> lines =
        batch.after(0).stream().map(line -> new String(line.body(), UTF_8)).toList();
    if (lines.isEmpty()) {
      batch.close(StoredBatch.Ending.NOTHING, null);
      batch.remove();
    } else {
      Hold hold = new Hold(step.batch(), step.worker());
      numbers.put(batch.id(), step.batch());
      bodies.put(step.batch(), lines);
      held.put(hold, batch);
      sending.add(hold);
    }
    return lines;
  }

  List<Integer> take(int worker) {
    List<UUID> own =
        sending.stream()
            .filter(hold -> hold.worker() == worker)
            .map(hold -> held.get(hold).id())
            .toList();
    List<StoredBatch> taken =
        new Batches(ledger, worker).take(QUEUES, own, List.of(), RealLedger.ROOM);
    taken.forEach(batch -> held.put(new Hold(numbers.get(batch.id()), worker), batch));
    return taken.stream().map(batch -> numbers.get(batch.id())).toList();
  }

  String attend(BatchStep.Attend step) {
    Hold hold = new Hold(step.batch(), step.worker());
    StoredBatch batch = held.get(hold);
    List<String> lines = bodies.get(step.batch());
    sending.remove(hold);
    String said = "";
    switch (step.deed()) {
      case CREATE -> said = create(batch) ? "sent, " + open(batch) : "not sent, ";
      case CREATE_AND_LOSE_THE_ANSWER -> said = create(batch) ? "sent, " : "not sent, ";
      case FIND -> said = open(batch);
      case ANSWER_FIRST -> answer(batch, lines.subList(0, 1));
      case ANSWER_ALL -> answer(batch, lines);
      case REJECT_LAST ->
          batch.answer(
              List.of(
                  new StoredBatch.Answer(
                      lines.size(),
                      Calls.Outcome.REJECTED,
                      Calls.Head.NONE,
                      "refused " + lines.get(lines.size() - 1),
                      RealCalls.bill(0),
                      Seen.REFUSAL.getBytes(UTF_8))));
      case GIVE_UP -> {
        batch.giveUp("it was lost");
        batch.close(StoredBatch.Ending.NOTHING, null);
      }
      case CLOSE -> batch.close(StoredBatch.Ending.WORKED, null);
      case CLEAR -> {
        batch.putBack();
        batch.remove();
      }
      case LEAVE ->
          batch.leave(new StoredBatch.Look("", 0, false, List.of(), "", false, Duration.ZERO));
    }
    return said
        + batch
            .facts()
            .map(
                facts ->
                    facts.state().toUpperCase(Locale.ROOT) + (facts.wanted() ? " and wanted" : ""))
            .orElse("not its own");
  }

  /** Decides as {@code BatchRun} does. */
  private static boolean create(StoredBatch batch) {
    if (batch.after(0).stream().anyMatch(line -> line.body() == null)) {
      batch.close(StoredBatch.Ending.NOTHING, null);
      return false;
    }
    return batch.intend("file");
  }

  private static String open(StoredBatch batch) {
    return batch.opened("batch_" + batch.id()) ? "opened, " : "given up, ";
  }

  private static void answer(StoredBatch batch, List<String> lines) {
    batch.answer(
        IntStream.range(0, lines.size())
            .mapToObj(
                index ->
                    new StoredBatch.Answer(
                        index + 1L,
                        Calls.Outcome.OK,
                        Calls.Head.NONE,
                        null,
                        RealCalls.bill(CallStep.COST / 2),
                        Seen.replyTo(lines.get(index)).getBytes(UTF_8)))
            .toList());
  }
}
