package io.waybill.ledger.property;

import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.Wait;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Schema;
import io.waybill.ledger.workers.Presence;
import io.waybill.support.ClockedPostgres;
import io.waybill.support.Database;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/**
 * Random sequences of steps on the real ledger, with no broker, against a {@link Model} of the
 * manual. {@code -Dtest.seeds=N} runs more of them, from {@code -Dtest.firstSeed}.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LedgerPropertyIT {
  private static final long FIRST_SEED = Long.getLong("test.firstSeed", 1);
  private static final int SEEDS = Integer.getInteger("test.seeds", 66);
  private static final int STEPS = 120;

  private final ClockedPostgres server = new ClockedPostgres();
  private final Database db = server.freshDatabase();
  private final Ledger ledger = Ledger.at(db.url());
  private final Presence presence = RealLedger.presence(ledger);
  private Tables tables;

  @BeforeAll
  void prepare() {
    new Schema(ledger).migrate();
    tables = new Tables(ledger.userDataSource());
  }

  @AfterAll
  void close() {
    presence.close();
    ledger.close();
    server.close();
  }

  @Test
  void ledgerDoesWhatTheManualSaysAndLeavesNothingStuckOrBehind() {
    for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
      Model model = new Model();
      List<Step> taken = new ArrayList<>();
      Stream<Step> steps = new RandomSteps(seed, model).stream().limit(STEPS);
      Optional<Throwable> failure = run(model, steps, taken);
      if (failure.isPresent()) {
        System.out.println("seed " + seed + " fails, and is being shrunk");
        throw shrunk(seed, taken, failure.get());
      }
      if (seed % 10 == 0) {
        tables.vacuum();
      }
    }
  }

  @Test
  void cancelledFunctionDoesNotRecordTheChildrenThatWereCancelledWithIt() {
    assertHolds(
        new FunctionStep.Await(1, "try", Wait.Kind.CHILDREN, false, 1),
        new FunctionStep.ParkAtStep(1),
        new Step.Cancel(List.of("a")),
        new Step.Replay(List.of("a"), false),
        new Step.Relay(true),
        new Step.Deliver("a", Step.Spelling.USUAL, 2),
        new Step.Cancel(List.of("a")),
        new FunctionStep.Await(2, "try", Wait.Kind.CHILDREN, false, 1),
        new Step.Replay(List.of("a"), false));
  }

  @Test
  void jobGoesOnWithItsReplyThoughARequestThatItHasDroppedJoinsTheNextBatch() {
    assertHolds(
        new CallStep.Ask(1, "p", 150),
        new CallStep.Ask(1, "q", 150),
        new FunctionStep.Await(1, "yes", Wait.Kind.SIGNAL, false, 0),
        new FunctionStep.ParkAtStep(1),
        new BatchStep.Gather(1, 1, 150),
        new BatchStep.Attend(1, 1, BatchStep.Deed.CREATE),
        new Step.Signal("a", "yes", Step.Spelling.USUAL),
        new Step.Settle(),
        new Step.Relay(true),
        new Step.Deliver("a", Step.Spelling.USUAL, 2),
        new CallStep.Ask(2, "p", 150),
        new FunctionStep.ParkAtStep(2),
        new Step.Settle(),
        new BatchStep.Attend(1, 1, BatchStep.Deed.ANSWER_FIRST),
        new BatchStep.Attend(1, 1, BatchStep.Deed.CLOSE),
        new BatchStep.Attend(1, 1, BatchStep.Deed.CLEAR),
        new Step.Settle());
  }

  @Test
  void functionsWaitDoesNotResetItsFailures() {
    assertHolds(
        new Step.Fail(1, Step.Failure.ERROR),
        new Step.Relay(true),
        new Step.Deliver("a", Step.Spelling.USUAL, 2),
        new FunctionStep.Await(2, "nap", Wait.Kind.TIME, true, 0),
        new FunctionStep.ParkAtStep(2),
        new Step.AnHourPasses(List.of()),
        new Step.Relay(true),
        new Step.Deliver("a", Step.Spelling.USUAL, 3),
        new Step.Fail(3, Step.Failure.ERROR));
  }

  @Test
  void signalThatCameWhileTheJobRanEndsItsWait() {
    assertHolds(
        new Step.Signal("a", "yes", Step.Spelling.USUAL),
        new Step.Settle(),
        new Step.Park(1, Wait.Kind.SIGNAL, "yes", 0, false, false),
        new Step.Settle());
  }

  /** For a sequence that few seeds come to. It begins with the job {@code a} in its attempt 1. */
  private void assertHolds(Step... steps) {
    Stream<Step> start =
        Stream.of(
            new Step.Submit("a", null, null, Step.Spelling.USUAL, List.of()),
            new Step.Relay(true),
            new Step.Deliver("a", Step.Spelling.USUAL, 1));
    List<Step> taken = new ArrayList<>();
    assertThat(run(new Model(), Stream.concat(start, Stream.of(steps)), taken)).isEmpty();
    assertThat(taken).endsWith(steps);
  }

  /** Adds the steps that it ran to {@code taken}, up to the one that failed. */
  private Optional<Throwable> run(Model model, Stream<Step> steps, List<Step> taken) {
    RealLedger real = new RealLedger(server, ledger, tables, presence);
    try {
      steps
          .filter(step -> step.appliesTo(model))
          .forEachOrdered(
              step -> {
                taken.add(step);
                Seen before = model.seen();
                step.run(real, model);
                // What is wrong stays wrong until it is read, and the counts cost the most to read.
                boolean inFull = taken.size() % 15 == 0;
                if (inFull || !model.seen().equals(before)) {
                  compare(real, model, before, inFull);
                }
              });
      checkErasure(model);
      new WindUp(real, model).run(() -> compare(real, model, model.seen(), false));
      checkErasure(model);
      new Step.Prune(true).run(real, model);
      compare(real, model, model.seen(), true);
      assertThat(tables.leftOver()).as("rows left once all is pruned").isEmpty();
      return Optional.empty();
    } catch (AssertionError | RuntimeException failure) {
      return Optional.of(failure);
    }
  }

  private static void compare(RealLedger real, Model model, Seen before, boolean inFull) {
    Seen expected = model.seen();
    assertThat(real.jobs()).containsExactlyElementsOf(expected.jobs());
    if (inFull || !expected.spent().equals(before.spent())) {
      assertThat(real.calls.spent(model.money.budgets())).as("spent").isEqualTo(expected.spent());
    }
    if (inFull) {
      assertThat(real.counts()).isEqualTo(expected.counts());
      assertThat(real.armed()).as("armed").isEqualTo(expected.armed());
    }
  }

  private void checkErasure(Model model) {
    List<String> marks =
        model.where(job -> job.erased).stream().map(job -> Seen.mark(job.name)).toList();
    assertThat(tables.holding(marks)).as("rows with the content of %s", marks).isEmpty();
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
