package io.waybill.chaos;

import java.util.List;
import java.util.Locale;

/** Every fault that the suite injects. */
enum Scenario {
  WORKER_KILL,
  WORKER_FREEZE,
  PARENT_FREEZE,
  WORKER_RESTARTS,
  STOP_DURING_CALL,
  START_WITHOUT_DATABASE,
  START_WITHOUT_BROKER,
  SUBMITTER_KILL,
  LATE_COMMIT,
  OPPOSITE_SUBMITS,
  DATABASE_CRASH,
  COMMIT_REPLY_LOST,
  COMMIT_CUT,
  DATABASE_READ_ONLY,
  DATABASE_SILENT,
  HEARTBEAT_REFUSED,
  SLOW_RESULT,
  DATABASE_FAILOVER,
  STANDBY_SYNCHRONOUS,
  STANDBY_LAGGING,
  DATABASE_DISK_FULL,
  BROKER_KILL,
  CONNECTIONS_CUT,
  CONFIRMS_LOST,
  BROKER_SILENT,
  QUEUE_PURGE,
  QUEUE_DELETE,
  BROKER_WIPE,
  PURGE_UNDER_BACKLOG,
  LEADER_KILL,
  BROKER_PARTITION,
  BROKER_DISK_FULL,
  MEMORY_ALARM,
  DISK_ALARM,
  LONG_JOB,
  LONG_PAUSE,
  MESSAGE_TOO_LARGE,
  POLICY_TTL,
  QUEUE_FLOOD,
  QUEUE_UNBOUND,
  QUEUE_UNCONFIRMED,
  CANCELLED_UNDER_RATE,
  POISON_JOB,
  BAD_STEPS,
  SUSPECT_POSTPONES,
  FAILURE_AFTER_TTL,
  LARGE_UPLOADS,
  DENSE_PAYLOADS,
  LARGE_BACKLOG,
  LARGE_REPLIES,
  HEAP_FULL,
  THREAD_DEATH,
  MISSING_COLUMN,
  DEPLOY,
  PYTHON_KILL,
  PYTHON_FREEZE,
  PYTHON_CUT,
  CREATE_LOST,
  BATCH_EXPIRES,
  BATCH_FAILS_LATE,
  BATCH_OVERDUE,
  PROVIDER_REFUSES_EVERYONE,
  PROVIDER_REFUSES_SOME,
  SEVERAL_AT_ONCE;

  /**
   * Those that leave the oldest worker alive, need no servers of their own, and forget no job. The
   * quick ones that race with commits come more than once in a round.
   */
  static final List<Scenario> UNDER_LOAD =
      List.of(
          WORKER_KILL,
          WORKER_FREEZE,
          LATE_COMMIT,
          DATABASE_CRASH,
          COMMIT_REPLY_LOST,
          COMMIT_CUT,
          DATABASE_READ_ONLY,
          DATABASE_SILENT,
          STANDBY_SYNCHRONOUS,
          BROKER_KILL,
          CONNECTIONS_CUT,
          CONFIRMS_LOST,
          BROKER_SILENT,
          QUEUE_PURGE,
          QUEUE_DELETE,
          BROKER_WIPE,
          MEMORY_ALARM,
          DISK_ALARM,
          POLICY_TTL,
          DEPLOY,
          PYTHON_KILL,
          PYTHON_FREEZE,
          PYTHON_CUT,
          CREATE_LOST,
          BATCH_EXPIRES,
          BATCH_FAILS_LATE,
          BATCH_OVERDUE,
          PROVIDER_REFUSES_EVERYONE,
          PROVIDER_REFUSES_SOME,
          SEVERAL_AT_ONCE,
          WORKER_KILL,
          WORKER_KILL,
          WORKER_FREEZE,
          COMMIT_CUT,
          CONNECTIONS_CUT);

  void play(Episode episode) throws Exception {
    switch (this) {
      case WORKER_KILL -> WorkerFaults.kill(episode);
      case WORKER_FREEZE -> WorkerFaults.freeze(episode);
      case PARENT_FREEZE -> WorkerFaults.freezeWhileParking(episode);
      case WORKER_RESTARTS -> WorkerFaults.restarts(episode);
      case STOP_DURING_CALL -> WorkerFaults.stopDuringCall(episode);
      case START_WITHOUT_DATABASE -> WorkerFaults.startWithout(episode, "postgres");
      case START_WITHOUT_BROKER -> WorkerFaults.startWithout(episode, "rabbit1");
      case SUBMITTER_KILL -> SubmitFaults.kill(episode);
      case LATE_COMMIT -> SubmitFaults.lateCommit(episode);
      case OPPOSITE_SUBMITS -> SubmitFaults.oppositeOrders(episode);
      case DATABASE_CRASH -> DatabaseFaults.crash(episode);
      case COMMIT_REPLY_LOST -> DatabaseFaults.loseReplies(episode);
      case COMMIT_CUT -> DatabaseFaults.cutDuringCommit(episode);
      case DATABASE_READ_ONLY -> DatabaseFaults.readOnly(episode);
      case DATABASE_SILENT -> DatabaseFaults.silence(episode);
      case HEARTBEAT_REFUSED -> LedgerFaults.heartbeatRefused(episode);
      case SLOW_RESULT -> LedgerFaults.slowResult(episode);
      case DATABASE_FAILOVER -> LedgerFaults.failover(episode);
      case STANDBY_SYNCHRONOUS -> StandbyFaults.synchronous(episode);
      case STANDBY_LAGGING -> StandbyFaults.lagging(episode);
      case DATABASE_DISK_FULL -> DiskFaults.database(episode);
      case BROKER_DISK_FULL -> DiskFaults.broker(episode);
      case BROKER_PARTITION -> BrokerFaults.partition(episode);
      case BROKER_KILL -> BrokerFaults.kill(episode);
      case CONNECTIONS_CUT -> BrokerFaults.cut(episode);
      case CONFIRMS_LOST -> BrokerFaults.loseConfirms(episode);
      case BROKER_SILENT -> BrokerFaults.silence(episode);
      case QUEUE_PURGE -> LostMessageFaults.purge(episode);
      case QUEUE_DELETE -> LostMessageFaults.delete(episode);
      case BROKER_WIPE -> LostMessageFaults.wipe(episode);
      case PURGE_UNDER_BACKLOG -> LostMessageFaults.purgeUnderBacklog(episode);
      case LEADER_KILL -> BrokerFaults.killLeader(episode);
      case MEMORY_ALARM -> BrokerLimitFaults.memoryAlarm(episode);
      case DISK_ALARM -> BrokerLimitFaults.diskAlarm(episode);
      case LONG_JOB -> BrokerLimitFaults.longJob(episode);
      case LONG_PAUSE -> BrokerLimitFaults.longPause(episode);
      case MESSAGE_TOO_LARGE -> BrokerLimitFaults.messageTooLarge(episode);
      case POLICY_TTL -> BrokerLimitFaults.policyTtl(episode);
      case QUEUE_FLOOD -> NeighbourFaults.flood(episode);
      case QUEUE_UNBOUND -> NeighbourFaults.unbound(episode);
      case QUEUE_UNCONFIRMED -> NeighbourFaults.unconfirmed(episode);
      case CANCELLED_UNDER_RATE -> NeighbourFaults.cancelledUnderRate(episode);
      case POISON_JOB -> StepFaults.poison(episode);
      case BAD_STEPS -> StepFaults.badSteps(episode);
      case SUSPECT_POSTPONES -> StepFaults.suspectPostpones(episode);
      case FAILURE_AFTER_TTL -> StepFaults.failureAfterTtl(episode);
      case LARGE_UPLOADS -> MemoryFaults.largeUploads(episode);
      case DENSE_PAYLOADS -> MemoryFaults.densePayloads(episode);
      case LARGE_BACKLOG -> MemoryFaults.largeBacklog(episode);
      case LARGE_REPLIES -> MemoryFaults.largeReplies(episode);
      case HEAP_FULL -> HaltFaults.heapFull(episode);
      case THREAD_DEATH -> HaltFaults.threadDeath(episode);
      case MISSING_COLUMN -> HaltFaults.missingColumn(episode);
      case DEPLOY -> WorkerFaults.deploy(episode);
      case PYTHON_KILL -> PythonFaults.kill(episode);
      case PYTHON_FREEZE -> PythonFaults.freeze(episode);
      case PYTHON_CUT -> PythonFaults.cut(episode);
      case CREATE_LOST -> ProviderFaults.createLost(episode);
      case BATCH_EXPIRES -> ProviderFaults.batchExpires(episode);
      case BATCH_FAILS_LATE -> ProviderFaults.batchFailsLate(episode);
      case BATCH_OVERDUE -> ProviderFaults.batchOverdue(episode);
      case PROVIDER_REFUSES_EVERYONE -> ProviderFaults.refusesEveryone(episode);
      case PROVIDER_REFUSES_SOME -> ProviderFaults.refusesSome(episode);
      case SEVERAL_AT_ONCE -> WorkerFaults.severalAtOnce(episode);
    }
  }

  /** For {@code bin/services up}. */
  List<String> serverOptions() {
    return switch (this) {
      case LEADER_KILL, BROKER_PARTITION -> List.of("--nodes", "3");
      case DATABASE_DISK_FULL, BROKER_DISK_FULL -> List.of("--tmpfs");
      default -> List.of();
    };
  }

  boolean needsRoot() {
    return serverOptions().contains("--tmpfs");
  }

  /** Servers of its own, or the frames of a flood, would take the processor from later faults. */
  boolean burdensItsRig() {
    return !serverOptions().isEmpty() || this == QUEUE_FLOOD || this == QUEUE_UNBOUND;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
