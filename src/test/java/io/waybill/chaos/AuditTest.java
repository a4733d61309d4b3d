package io.waybill.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.chaos.History.Effect;
import io.waybill.chaos.History.Row;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** The audit's zeros mean something only if it can count above zero. */
class AuditTest {
  private static final Instant FINISHED = Instant.ofEpochSecond(10);
  private static final Instant COMMITTED = FINISHED.plusMillis(2);
  private static final Instant DEADLINE = FINISHED.plusSeconds(60);

  /** A job that went well, for each test to spoil in one way. */
  private static final class Sample {
    boolean writes = true;
    Row row = new Row("done", 1, "7", null, FINISHED);
    Set<String> results = Set.of("7");
    List<Effect> effects = List.of(new Effect("7", COMMITTED));
    List<String> calls = List.of("7");
    List<Instant> acks = List.of(COMMITTED.plusMillis(1));

    Sample unfinished(Row newRow) {
      row = newRow;
      results = Set.of();
      effects = List.of();
      acks = List.of();
      return this;
    }

    Audit audit() {
      var history = new History("job", writes, row, results, effects, calls, acks);
      return Audit.of(List.of(history), DEADLINE);
    }
  }

  private final Sample job = new Sample();

  @Test
  void repeatedCallIsCountedButBreaksNoPromise() {
    job.calls = List.of("3", "5", "7");
    assertThat(job.audit())
        .isEqualTo(new Audit(1, 1, 0, List.of(), List.of(), List.of(), List.of(), 2));
    assertThat(job.audit().clean()).isTrue();
  }

  @Test
  void acceptedJobThatTheLedgerLacksIsLost() {
    job.unfinished(null);
    assertOnly(Audit::lost);
  }

  @Test
  void doneJobThatNeverMadeItsCallIsLost() {
    job.calls = List.of();
    assertOnly(Audit::lost);
  }

  @Test
  void doneJobWithoutItsRowIsLost() {
    job.effects = List.of();
    assertOnly(Audit::lost);
  }

  @Test
  void unfinishedJobIsStuck() {
    for (String state : List.of("pending", "queued", "running")) {
      job.unfinished(new Row(state, 0, null, null, null));
      assertOnly(Audit::stuck);
    }
  }

  @Test
  void jobThatOnlyALaterFaultShookLooseWasStuck() {
    job.row = new Row("done", 1, "7", null, DEADLINE.plusSeconds(1));
    assertOnly(Audit::stuck);
  }

  @Test
  void secondRowIsCommittedTwice() {
    job.effects = List.of(new Effect("7", COMMITTED), new Effect("7", COMMITTED));
    assertOnly(Audit::committedTwice);
  }

  @Test
  void overwrittenResultIsCommittedTwice() {
    job.results = Set.of("3", "7");
    assertOnly(Audit::committedTwice);
  }

  @Test
  void rowOfAnotherAttemptIsCommittedTwice() {
    job.effects = List.of(new Effect("3", COMMITTED));
    assertOnly(Audit::committedTwice);
  }

  @Test
  void ackBetweenTheUpdateAndItsCommitIsTooEarly() {
    job.acks = List.of(FINISHED.plusMillis(1));
    assertOnly(Audit::ackedBeforeCommit);
  }

  @Test
  void ackBeforeAGroupCommitIsTooEarly() {
    job.writes = false;
    job.effects = List.of();
    job.acks = List.of(FINISHED.minusMillis(1));
    assertOnly(Audit::ackedBeforeCommit);
  }

  @Test
  void ackOfADeadJobIsTooEarly() {
    job.unfinished(new Row("dead", 5, null, "failed", FINISHED)).acks = List.of(DEADLINE);
    assertOnly(Audit::ackedBeforeCommit);
  }

  private void assertOnly(Function<Audit, List<String>> violation) {
    Audit audit = job.audit();
    assertThat(violation.apply(audit)).containsExactly("job");
    assertThat(
            List.of(audit.lost(), audit.stuck(), audit.committedTwice(), audit.ackedBeforeCommit()))
        .filteredOn(ids -> !ids.isEmpty())
        .hasSize(1);
    assertThat(audit.clean()).isFalse();
  }
}
