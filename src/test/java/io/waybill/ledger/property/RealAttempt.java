package io.waybill.ledger.property;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.job.Claim;
import io.waybill.ledger.batches.BatchRequest;
import io.waybill.ledger.calls.Calls;
import io.waybill.ledger.checkpoints.CheckpointLedger;
import io.waybill.ledger.waits.ParkingLedger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What a worker keeps in memory of one attempt. */
final class RealAttempt {
  final int number;
  final String job;
  final Claim claim;
  final List<UUID> openCalls = new ArrayList<>();
  final List<BatchRequest> requests = new ArrayList<>();
  final List<ParkingLedger.Begun> openWaits = new ArrayList<>();
  final List<Instant> deadlines = new ArrayList<>();

  /** The marks to save once its function goes on from the failures that it has got. */
  final List<CheckpointLedger.Checkpoint> toPass = new ArrayList<>();

  Claim.@Nullable Waited waited;
  Calls.@Nullable Call call;
  Calls.Answer.@Nullable MustWait mustWait;
  int failures;
  boolean saved;
  boolean refused;
  boolean replied;
  boolean frozen;

  RealAttempt(int number, String job, Claim claim) {
    this.number = number;
    this.job = job;
    this.claim = claim;
    waited = claim.waited();
    failures = claim.failures();
  }

  UUID idOf(String name) {
    return UUID.nameUUIDFromBytes((claim.seq() + " " + claim.stage() + " " + name).getBytes(UTF_8));
  }

  byte[] output() {
    return Seen.output(job, number).getBytes(UTF_8);
  }
}
