package io.waybill.chaos;

import java.util.Locale;

/** Every fault that the suite injects. */
enum Scenario {
  WORKER_KILL,
  WORKER_FREEZE,
  WORKER_RESTARTS,
  START_WITHOUT_DATABASE,
  START_WITHOUT_BROKER,
  SUBMITTER_KILL,
  LATE_COMMIT,
  DATABASE_CRASH,
  COMMIT_REPLY_LOST,
  COMMIT_CUT,
  DATABASE_READ_ONLY,
  DATABASE_SILENT,
  BROKER_KILL,
  CONNECTIONS_CUT,
  CONFIRMS_LOST,
  BROKER_SILENT,
  QUEUE_PURGE,
  QUEUE_DELETE,
  BROKER_WIPE,
  LEADER_KILL,
  MEMORY_ALARM,
  DISK_ALARM,
  LONG_JOB,
  LONG_PAUSE,
  POISON_JOB,
  BAD_STEPS,
  SEVERAL_AT_ONCE;

  void play(Episode episode) throws Exception {
    switch (this) {
      case WORKER_KILL -> WorkerFaults.kill(episode);
      case WORKER_FREEZE -> WorkerFaults.freeze(episode);
      case WORKER_RESTARTS -> WorkerFaults.restarts(episode);
      case START_WITHOUT_DATABASE -> WorkerFaults.startWithout(episode, "postgres");
      case START_WITHOUT_BROKER -> WorkerFaults.startWithout(episode, "rabbit1");
      case SUBMITTER_KILL -> SubmitFaults.kill(episode);
      case LATE_COMMIT -> SubmitFaults.lateCommit(episode);
      case DATABASE_CRASH -> DatabaseFaults.crash(episode);
      case COMMIT_REPLY_LOST -> DatabaseFaults.loseReplies(episode);
      case COMMIT_CUT -> DatabaseFaults.cutDuringCommit(episode);
      case DATABASE_READ_ONLY -> DatabaseFaults.readOnly(episode);
      case DATABASE_SILENT -> DatabaseFaults.silence(episode);
      case BROKER_KILL -> BrokerFaults.kill(episode);
      case CONNECTIONS_CUT -> BrokerFaults.cut(episode);
      case CONFIRMS_LOST -> BrokerFaults.loseConfirms(episode);
      case BROKER_SILENT -> BrokerFaults.silence(episode);
      case QUEUE_PURGE -> LostMessageFaults.purge(episode);
      case QUEUE_DELETE -> LostMessageFaults.delete(episode);
      case BROKER_WIPE -> LostMessageFaults.wipe(episode);
      case LEADER_KILL -> BrokerFaults.killLeader(episode);
      case MEMORY_ALARM -> BrokerLimitFaults.memoryAlarm(episode);
      case DISK_ALARM -> BrokerLimitFaults.diskAlarm(episode);
      case LONG_JOB -> BrokerLimitFaults.longJob(episode);
      case LONG_PAUSE -> BrokerLimitFaults.longPause(episode);
      case POISON_JOB -> StepFaults.poison(episode);
      case BAD_STEPS -> StepFaults.badSteps(episode);
      case SEVERAL_AT_ONCE -> WorkerFaults.severalAtOnce(episode);
    }
  }

  int brokerNodes() {
    return this == LEADER_KILL ? 3 : 1;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
