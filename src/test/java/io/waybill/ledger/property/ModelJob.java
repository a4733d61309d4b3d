package io.waybill.ledger.property;

import io.waybill.job.JobState;
import io.waybill.job.Wait;
import io.waybill.ledger.property.Step.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What the model knows of one job. */
final class ModelJob {
  /** Where a job last parked. It goes on after a waiting {@code step}, or else at its own. */
  static final class Stop {
    final ModelAttempt by;
    final Wait.Kind kind;
    final Step.@Nullable Park step;
    final List<ModelJob> children = new ArrayList<>();
    int until = Model.NEVER;
    boolean passed;
    boolean passedWithoutSignal;
    boolean diedHere;

    Stop(ModelAttempt by, Wait.Kind kind, Step.@Nullable Park step) {
      this.by = by;
      this.kind = kind;
      this.step = step;
    }
  }

  final String name;
  final List<ModelJob> children = new ArrayList<>();
  final Map<String, String> checkpoints = new TreeMap<>();
  final Map<String, FunctionsModel.Entry> record = new TreeMap<>();
  final Map<String, Spelling> signals = new TreeMap<>();
  final Map<String, Integer> signalledAt = new TreeMap<>();
  JobState state = JobState.PENDING;
  Spelling spelling = Spelling.USUAL;
  @Nullable String group;
  @Nullable String tenant;
  @Nullable String result;
  @Nullable ModelJob parent;
  @Nullable ModelAttempt claim;
  @Nullable Stop stop;
  WaitsModel.@Nullable Awaited waitsFor;
  WaitsModel.@Nullable Patience patience;
  int attempts;
  int failures;
  int interruptionsInARow;
  int dueAt;
  int expiresAt = Model.NEVER;
  int placeInOrder;

  /** Waiting steps and fresh replays so far. */
  int stage;

  /** How many calls had been made, by any job, at its last replay. */
  int callsAtReplay;

  boolean mayHaveCheckpoints;

  /** Published by a relay that went away before the confirm. */
  boolean unconfirmed;

  boolean takesTurns;
  boolean first;
  boolean heldAsSuspect;
  boolean pruned;
  boolean erased;

  ModelJob(String name) {
    this.name = name;
  }

  boolean canBeReplayed() {
    return (state == JobState.DEAD || state == JobState.CANCELLED) && !pruned;
  }

  /** Whether what was bought in that stage is still saved, with or without a claim. */
  boolean keeps(int ofStage) {
    return stage == ofStage && state != JobState.DONE && !pruned;
  }

  /** Its own group or its ancestor's, whose budget it shares. */
  @Nullable String familysGroup() {
    return parent == null ? group : parent.familysGroup();
  }

  String lane() {
    return tenant != null ? "tenant " + tenant : "group " + familysGroup();
  }

  Seen.Job seen(List<String> calls) {
    List<String> saved = new ArrayList<>(checkpoints.values());
    record.values().forEach(entry -> saved.addAll(entry.seen()));
    return new Seen.Job(
        name,
        state,
        state == JobState.PARKED ? stop.kind : waitsFor == null ? null : waitsFor.kind(),
        attempts,
        result,
        tenant,
        pruned,
        saved.stream().sorted().toList(),
        List.copyOf(signals.keySet()),
        calls);
  }
}
