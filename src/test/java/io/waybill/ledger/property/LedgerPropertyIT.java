package io.waybill.ledger.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.JobState;
import io.waybill.job.Wait;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Schema;
import io.waybill.ledger.property.Model.Job;
import io.waybill.ledger.workers.Presence;
import io.waybill.support.Database;
import io.waybill.support.Servers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * Random sequences of steps on the real ledger, with no broker, against a {@link Model} of the
 * manual. {@code -Dtest.seeds=N} runs more of them, from {@code -Dtest.firstSeed}.
 */
class LedgerPropertyIT {
  private static final long FIRST_SEED = Long.getLong("test.firstSeed", 1);
  private static final int SEEDS = Integer.getInteger("test.seeds", 30);
  private static final int STEPS = 100;

  /** Far from the numbers that random deliveries give their attempts. */
  private static final int FIRST_FINAL_ATTEMPT = 1_000_000;

  private final Database db = Servers.shared().freshDatabase();
  private final Ledger ledger = Ledger.at(db.url());
  private final Presence presence = RealLedger.presence(ledger);
  private Tables tables;

  @BeforeEach
  void prepare() {
    db.execute("alter database " + db.name() + " set synchronous_commit = off");
    new Schema(ledger).migrate();
    tables = new Tables(ledger.userDataSource());
  }

  @AfterEach
  void close() {
    presence.close();
    ledger.close();
    db.close();
  }

  @Test
  void ledgerDoesWhatTheManualSaysAndLeavesNothingStuckOrBehind() {
    for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      Model model = new Model();
      List<Step> taken = new ArrayList<>();
      Stream<Step> steps = new RandomSteps(seed, model).stream().limit(STEPS);
      Optional<Throwable> failure = run(model, steps, taken);
      if (failure.isPresent()) {
        throw shrunk(seed, taken, failure.get());
      }
      if (seed % 10 == 0) {
        tables.vacuum();
      }
    }
  }

  /** Adds the steps that it ran to {@code taken}, up to the one that failed. */
  private Optional<Throwable> run(Model model, Stream<Step> steps, List<Step> taken) {
    RealLedger real = new RealLedger(ledger, tables, presence);
    try {
      steps
          .filter(step -> step.appliesTo(model))
          .forEachOrdered(
              step -> {
                taken.add(step);
                step.run(real, model);
                compare(real, model);
              });
      checkErasure(model);
      finishEverything(real, model);
      checkErasure(model);
      new Step.Prune(true).run(real, model);
      compare(real, model);
      assertThat(tables.leftOver()).as("rows left once all is pruned").isEmpty();
      return Optional.empty();
    } catch (AssertionError | RuntimeException failure) {
      return Optional.of(failure);
    }
  }

  private static void compare(RealLedger real, Model model) {
    Seen actual = real.seen();
    Seen expected = model.seen();
    assertThat(actual.jobs()).containsExactlyElementsOf(expected.jobs());
    assertThat(actual).isEqualTo(expected);
  }

  private void checkErasure(Model model) {
    List<String> marks =
        model.where(job -> job.erased).stream().map(job -> Seen.mark(job.name)).toList();
    assertThat(tables.holding(marks)).as("rows with the content of %s", marks).isEmpty();
  }

  /** As a worker would whose route always succeeds, given the signals that jobs wait for. */
  private static void finishEverything(RealLedger real, Model model) {
    int attempt = FIRST_FINAL_ATTEMPT;
    int idleRounds = 0;
    while (idleRounds < 2) {
      Seen before = model.seen();
      for (Job job : model.where(job -> job.state == JobState.QUEUED)) {
        new Step.Deliver(job.name, job.spelling, ++attempt).run(real, model);
      }
      List.copyOf(model.attempts.keySet()).forEach(each -> new Step.Succeed(each).run(real, model));
      for (Job job :
          model.where(
              job -> job.state == JobState.PARKED && job.stop.step.kind() == Wait.Kind.SIGNAL)) {
        new Step.Signal(job.name, job.stop.step.signal(), Step.Spelling.USUAL).run(real, model);
      }
      if (idleRounds > 0) {
        new Step.AnHourPasses(List.of()).run(real, model);
      }
      new Step.Settle().run(real, model);
      new Step.Relay(true).run(real, model);
      compare(real, model);
      idleRounds = model.seen().equals(before) ? idleRounds + 1 : 0;
    }
    assertThat(real.seen().jobs()).as("stuck").allMatch(job -> job.state().isFinished());
    assertThat(real.seen().armed()).as("groups that never ended").isEmpty();
  }

  /** Leaves out ever shorter stretches of the steps, as long as the rest still fails. */
  private AssertionError shrunk(long seed, List<Step> steps, Throwable failure) {
    for (int length : List.of(16, 8, 4, 2, 1, 1)) {
      for (int end = steps.size(); end >= length; end = Math.min(end - length, steps.size())) {
        Stream<Step> rest =
            Stream.concat(steps.stream().limit(end - length), steps.stream().skip(end));
        List<Step> taken = new ArrayList<>();
        Optional<Throwable> still = run(new Model(), rest, taken);
        if (still.isPresent()) {
          steps = taken;
          failure = still.get();
        }
      }
    }
    String listed = steps.stream().map(step -> "  " + step + "\n").collect(Collectors.joining());
    return new AssertionError(
        "seed %d fails at or after the last of these steps:%n%s%s".formatted(seed, listed, failure),
        failure);
  }
}
