package io.waybill.chaos;

import io.waybill.chaos.CountingService.Call;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** What the counting service has heard from some jobs. */
final class CallLog {
  /** A checkpointed request. These are never held, so that a fault finds their replies recorded. */
  record Sale(long number, String job, String request, boolean batched, Instant at) {}

  record Start(String job, int attempt, Instant at) {}

  final Collection<Call> calls = new ConcurrentLinkedQueue<>();
  final Collection<Sale> sales = new ConcurrentLinkedQueue<>();
  final Collection<Start> starts = new ConcurrentLinkedQueue<>();
  final Collection<GroupEnd.Notice> notices = new ConcurrentLinkedQueue<>();

  /** By a call's number. Taken before the reply is sent, so its attempt was still running then. */
  final Map<Long, Instant> answered = new ConcurrentHashMap<>();

  List<GroupEnd.Notice> notices(String group) {
    return notices.stream().filter(notice -> notice.group().equals(group)).toList();
  }

  int size() {
    return calls.size() + sales.size() + starts.size() + notices.size();
  }
}
