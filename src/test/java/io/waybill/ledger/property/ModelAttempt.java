package io.waybill.ledger.property;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One run of a job in the model. It lasts until its thread ends, with or without its claim. */
final class ModelAttempt {
  final int number;
  final ModelJob job;
  final int stage;
  final int startedAt;
  final boolean rerun;

  /** The expiry that the job had before this start. */
  final int expiresAt;

  /** The names of a function's calls, and the requests that wait for a batch. */
  final Set<String> used = new HashSet<>();

  /** The failures that its function has got, and not yet gone on from. */
  final List<FunctionsModel.Entry> thrown = new ArrayList<>();

  final List<FunctionsModel.Entry> openWaits = new ArrayList<>();
  final List<String> openRequests = new ArrayList<>();
  WaitsModel.@Nullable Patience patience;
  @Nullable ModelCall inFlight;
  WaitsModel.@Nullable Awaited mustWait;
  boolean refused;
  boolean replied;

  ModelAttempt(int number, ModelJob job, int startedAt) {
    this.startedAt = startedAt;
    this.number = number;
    this.job = job;
    stage = job.stage;
    rerun = job.mayHaveCheckpoints;
    expiresAt = job.expiresAt;
    patience = job.patience;
  }

  boolean holdsClaim() {
    return equals(job.claim);
  }

  /** Whether it is in the middle of a model step, and so can do nothing else. */
  boolean isBusy() {
    return inFlight != null || mustWait != null;
  }

  boolean hasOpenWaits() {
    return !openWaits.isEmpty() || !openRequests.isEmpty();
  }
}
