package io.waybill.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.chaos.GroupEnd.Notice;
import io.waybill.chaos.History.Effect;
import io.waybill.chaos.History.Row;
import io.waybill.chaos.Purchases.Bought;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The audit's zeros mean something only if it can count above zero. */
class AuditTest {
  private static final Instant FINISHED = Instant.ofEpochSecond(10);
  private static final Instant COMMITTED = FINISHED.plusMillis(2);
  private static final Instant DEADLINE = FINISHED.plusSeconds(60);

  /** A job that went well, for each test to spoil in one way. */
  private static final class Sample {
    boolean writes = true;
    int plannedFailures;
    int unheardFailures;
    boolean flagged;
    Purchases purchases = Purchases.NONE;
    Row row = new Row("done", 1, "7", null, FINISHED);
    Set<String> results = Set.of("7");
    List<Effect> effects = List.of(new Effect("7", COMMITTED));
    List<String> calls = List.of("7");
    List<Instant> acks = List.of(COMMITTED.plusMillis(1));

    Wait waited;
    Turn turn;

    Sample unfinished(Row newRow) {
      row = newRow;
      results = Set.of();
      effects = List.of();
      acks = List.of();
      return this;
    }

    History as(String id) {
      return new History(
          id,
          writes,
          plannedFailures,
          unheardFailures,
          flagged,
          row,
          results,
          effects,
          calls,
          purchases,
          acks,
          waited,
          turn);
    }

    Audit audit() {
      return Audit.of(List.of(as("job")), List.of(), DEADLINE);
    }
  }

  private final Sample job = new Sample();

  @Test
  void repeatedCallIsCountedButBreaksNoPromise() {
    job.calls = List.of("3", "5", "7");
    assertThat(job.audit()).isEqualTo(new Audit(1, 1, 0, Map.of(), 2, 0));
    assertThat(job.audit().clean()).isTrue();
    job.plannedFailures = 1;
    assertThat(job.audit().repeatedCalls()).isEqualTo(1);
  }

  @Test
  void failureThatNobodyHeardExcusesOneCallAndNoAttempt() {
    job.plannedFailures = 1;
    job.row = new Row("done", 2, "7", null, FINISHED);
    job.calls = List.of("3", "5", "7");
    assertThat(job.as("job").ranAgain()).isTrue();

    job.unheardFailures = 1;
    assertThat(job.as("job").ranAgain()).isFalse();

    job.calls = List.of("3", "5", "6", "7");
    assertThat(job.as("job").ranAgain()).isTrue();

    job.calls = List.of("3", "5", "7");
    job.row = new Row("done", 3, "7", null, FINISHED);
    assertThat(job.as("job").ranAgain()).isTrue();
  }

  @Test
  void acceptedJobThatTheLedgerLacksIsLost() {
    job.unfinished(null);
    assertOnly(Violation.LOST);
  }

  @Test
  void doneJobThatNeverMadeItsCallHasAWrongResult() {
    job.calls = List.of();
    assertOnly(Violation.DONE_WITH_A_WRONG_RESULT);
  }

  @Test
  void onlyAFlaggedJobMayEndWithWhatItCaughtAndItMust() {
    job.writes = false;
    job.effects = List.of();
    job.flagged = true;
    assertOnly(Violation.DONE_WITH_A_WRONG_RESULT);

    job.row = new Row("done", 1, "-1", null, FINISHED);
    assertThat(job.audit().clean()).isTrue();

    job.flagged = false;
    assertOnly(Violation.DONE_WITH_A_WRONG_RESULT);
  }

  @Test
  void secondBillNeedsAnAttemptThatWasCutOff() {
    List<Bought> two = List.of(unrecorded("1", 1), recorded("2", 6, 7));
    job.purchases = new Purchases(Map.of("ask", 1), List.of(), two, Set.of("2"), 0);
    assertOnly(Violation.BILLED_TWICE);

    job.purchases = twoAttempts(1, Set.of("2"), two.get(0), two.get(1), unrecorded("3", 2));
    assertOnly(Violation.BILLED_TWICE);
  }

  @Test
  void requestThatABatchHasBilledIsNeverBilledAgain() {
    var batched = new Bought("1", "ask", true, Instant.EPOCH, null);
    job.purchases = twoAttempts(1, Set.of("2"), batched, recorded("2", 6, 7));
    assertOnly(Violation.BILLED_TWICE);
  }

  @Test
  void doneJobWithoutItsRowIsLost() {
    job.effects = List.of();
    assertOnly(Violation.LOST);
  }

  @Test
  void unfinishedJobIsStuck() {
    for (String state : List.of("pending", "queued", "running", "parked")) {
      job.unfinished(new Row(state, 0, null, null, null));
      assertOnly(Violation.STUCK);
    }
  }

  @Test
  void jobThatOnlyALaterFaultShookLooseWasStuck() {
    job.row = new Row("done", 1, "7", null, DEADLINE.plusSeconds(1));
    assertOnly(Violation.STUCK);
  }

  @Test
  void secondRowIsCommittedTwice() {
    job.effects = List.of(new Effect("7", COMMITTED), new Effect("7", COMMITTED));
    assertOnly(Violation.COMMITTED_TWICE);
  }

  @Test
  void overwrittenResultIsCommittedTwice() {
    job.results = Set.of("3", "7");
    assertOnly(Violation.COMMITTED_TWICE);
  }

  @Test
  void rowOfAnotherAttemptIsCommittedTwice() {
    job.effects = List.of(new Effect("3", COMMITTED));
    assertOnly(Violation.COMMITTED_TWICE);
  }

  @Test
  void ackBetweenTheUpdateAndItsCommitIsTooEarly() {
    job.acks = List.of(FINISHED.plusMillis(1));
    assertOnly(Violation.ACKED_BEFORE_COMMIT);
  }

  @Test
  void ackBeforeAGroupCommitIsTooEarly() {
    job.writes = false;
    job.effects = List.of();
    job.acks = List.of(FINISHED.minusMillis(1));
    assertOnly(Violation.ACKED_BEFORE_COMMIT);
  }

  @Test
  void ackOfADeadJobIsTooEarly() {
    job.unfinished(new Row("dead", 5, null, "failed", FINISHED)).acks = List.of(DEADLINE);
    assertOnly(Violation.ACKED_BEFORE_COMMIT);
  }

  @Test
  void recordedReplyThatALaterAttemptBuysIsBoughtAgain() {
    job.purchases = twoAttempts(1, Set.of("2"), recorded("1", 1, 2), recorded("2", 6, 7));
    assertOnly(Violation.BOUGHT_AGAIN_AFTER_IT_WAS_RECORDED);
  }

  @Test
  void needlessCallIsBoughtAgainEvenIfItsReplyIsThrownAway() {
    job.purchases = twoAttempts(1, Set.of("1"), recorded("1", 1, 2), unrecorded("2", 6));
    assertOnly(Violation.BOUGHT_AGAIN_AFTER_IT_WAS_RECORDED);
  }

  @Test
  void oneRecordedReplyToTwoEqualRequestsLeavesOnlyOneToBuy() {
    Bought[] three = {recorded("1", 1, 2), recorded("2", 6, 7), recorded("3", 6, 7)};
    job.purchases = twoAttempts(2, Set.of("2", "3"), three);
    assertOnly(Violation.BOUGHT_AGAIN_AFTER_IT_WAS_RECORDED);

    job.purchases = twoAttempts(2, Set.of("1", "3"), three[0], unrecorded("2", 1), three[2]);
    assertThat(job.audit()).isEqualTo(new Audit(1, 1, 0, Map.of(), 1, 1));
  }

  @Test
  void replyThatTheLedgerLackedWhenTheAttemptBeganMayBeBought() {
    for (Bought first : List.of(unrecorded("1", 1), recorded("1", 1, 8))) {
      job.purchases = twoAttempts(1, Set.of("2"), first, recorded("2", 6, 7));
      assertThat(job.audit()).isEqualTo(new Audit(1, 1, 0, Map.of(), 1, 0));
    }
  }

  @Test
  void attemptThatIsThawedAfterALaterOneMayBuyAndANewOneMayNot() {
    List<Bought> bought = List.of(recorded("1", 1, 2), unrecorded("2", 21));
    var attempts = new ArrayList<>(List.of(attempt(2, 0, 3), attempt(3, 5, 6), attempt(1, 20, 22)));
    job.purchases = new Purchases(Map.of("ask", 1), attempts, bought, Set.of("1"), 1);
    assertThat(job.audit().clean()).isTrue();

    attempts.set(2, attempt(4, 20, 22));
    assertOnly(Violation.BOUGHT_AGAIN_AFTER_IT_WAS_RECORDED);
  }

  @Test
  void doneJobWithASharedForeignOrUnrecordedReplyHasAWrongResult() {
    for (Set<String> used : List.of(Set.of("1"), Set.of("1", "99"), Set.of("1", "3"))) {
      job.purchases =
          twoAttempts(2, used, recorded("1", 1, 2), recorded("2", 1, 2), unrecorded("3", 1));
      assertOnly(Violation.DONE_WITH_A_WRONG_RESULT);
    }
  }

  @Test
  void stepBeforeAWaitRanAgainUnlessAnEarlierAttemptWasThawed() {
    job.waited = waited(List.of("1", "8", "9"), 6, call("1", 2, 1, 2), call("2", 2, 4, 5));
    assertOnly(Violation.RAN_AGAIN_AFTER_IT_PARKED);

    job.waited = waited(List.of("1", "8", "9"), 6, call("1", 2, 1, 2), call("2", 1, 4, 5));
    assertThat(job.audit()).isEqualTo(new Audit(1, 1, 0, Map.of(), 1, 0));
  }

  @Test
  void doneJobThatWentOnTooSoonOrWithoutItsStateOrWhatItWaitedForHasAWrongResult() {
    for (String carried : List.of("", "1", "1,9,8", "5,8,9")) {
      job.waited = waited(List.of(carried.split(",")), 6, call("1", 2, 1, 2));
      assertOnly(Violation.DONE_WITH_A_WRONG_RESULT);
    }
    job.waited = waited(List.of("1", "8", "9"), 4, call("1", 2, 1, 2));
    assertOnly(Violation.DONE_WITH_A_WRONG_RESULT);
  }

  @Test
  void thirdCallOfOneTenantAtOnceIsOutOfTurn() {
    Turn first = capped("a", 1, 5);
    Turn second = capped("a", 2, 6);
    assertThat(violations(first, second, capped("a", 4, 7)))
        .isEqualTo(Map.of(Violation.OUT_OF_TURN, List.of("2")));
    assertThat(violations(first, second, capped("a", 5, 7), capped("b", 3, 4))).isEmpty();
  }

  @Test
  void jobThatBeginsBeforeItsTenantsEarlierOneHasFinishedIsOutOfTurn() {
    Turn first = ordered("a", 0, Instant.EPOCH);
    assertThat(violations(first, ordered("a", 1, FINISHED.minusMillis(1))))
        .isEqualTo(Map.of(Violation.OUT_OF_TURN, List.of("1")));
    assertThat(violations(first, ordered("a", 1, COMMITTED), ordered("b", 2, Instant.EPOCH)))
        .isEmpty();
  }

  @Test
  void groupNeedsOneJobAfterItsEndWithItsCounts() {
    var right = new Notice("x", "g", "2,1,0", COMMITTED);
    assertThat(violationsOfGroup(right, right)).isEmpty();
    assertThat(violationsOfGroup()).containsOnly(Violation.STUCK);
    assertThat(violationsOfGroup(new Notice("x", "g", "2,1,0", DEADLINE.plusSeconds(1))))
        .containsOnly(Violation.STUCK);
    assertThat(violationsOfGroup(right, new Notice("y", "g", "2,1,0", COMMITTED)))
        .containsOnly(Violation.COMMITTED_TWICE);
    assertThat(violationsOfGroup(new Notice("x", "g", "3,0,0", COMMITTED)))
        .containsOnly(Violation.LOST);
    assertThat(violationsOfGroup(new Notice("x", "g", "2,1,0", Instant.EPOCH)))
        .containsOnly(Violation.LOST);
  }

  private static Set<Violation> violationsOfGroup(Notice... notices) {
    var group = new GroupEnd("g", "2,1,0", FINISHED, List.of(notices));
    return Audit.of(List.of(), List.of(group), DEADLINE).violations().keySet();
  }

  /** Of jobs that are named by their index. */
  private Map<Violation, List<String>> violations(Turn... turns) {
    var jobs = new ArrayList<History>();
    for (Turn turn : turns) {
      job.turn = turn;
      jobs.add(job.as(Integer.toString(jobs.size())));
    }
    return Audit.of(jobs, List.of(), DEADLINE).violations();
  }

  private static Turn capped(String tenant, int from, int to) {
    Span call = call("7", 1, from, to);
    return new Turn(Queue.CAPPED, tenant, 0, call.from(), List.of(call));
  }

  private static Turn ordered(String tenant, int place, Instant firstCall) {
    return new Turn(Queue.ORDERED, tenant, place, firstCall, List.of());
  }

  /** The second attempt parks at second 3, for 3 s and for the values 8 and 9. */
  private static Wait waited(List<String> carried, int wentOnAt, Span... before) {
    return new Wait(
        List.of(before),
        new Wait.Parked(2, Instant.ofEpochSecond(3)),
        List.of("8", "9"),
        Duration.ofSeconds(3),
        carried,
        Instant.ofEpochSecond(wentOnAt));
  }

  private static Span call(String number, int attempt, int from, int to) {
    return new Span(number, attempt, Instant.ofEpochSecond(from), Instant.ofEpochSecond(to));
  }

  /** The first is cut off. The second begins at second 5, and reaches its last step at 8. */
  private static Purchases twoAttempts(int needed, Set<String> used, Bought... bought) {
    return new Purchases(
        Map.of("ask", needed),
        List.of(attempt(1, 0, 99), attempt(2, 5, 8)),
        List.of(bought),
        used,
        1);
  }

  private static Purchases.Attempt attempt(int number, int start, int lastStep) {
    return new Purchases.Attempt(
        number, Instant.ofEpochSecond(start), Instant.ofEpochSecond(lastStep));
  }

  private static Bought recorded(String number, int at, int recordedAt) {
    return new Bought(
        number, "ask", false, Instant.ofEpochSecond(at), Instant.ofEpochSecond(recordedAt));
  }

  private static Bought unrecorded(String number, int at) {
    return new Bought(number, "ask", false, Instant.ofEpochSecond(at), null);
  }

  private void assertOnly(Violation violation) {
    Audit audit = job.audit();
    assertThat(audit.violations()).isEqualTo(Map.of(violation, List.of("job")));
    assertThat(audit.clean()).isFalse();
  }
}
