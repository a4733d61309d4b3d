package io.waybill.ledger.waits;

import io.waybill.job.Claim;
import io.waybill.job.StepTable;
import io.waybill.job.StepTable.Choice;
import io.waybill.job.StepTable.Found;
import io.waybill.job.StepTable.Stop;
import io.waybill.job.Wait;
import io.waybill.job.WaitTable;
import io.waybill.job.WaitTable.Decision;
import io.waybill.job.WaitTable.Facts;
import io.waybill.job.WaitTable.Mark;
import io.waybill.job.WaitTable.Signal;
import io.waybill.job.payload.Format;
import io.waybill.ledger.checkpoints.CheckpointLedger.Checkpoint;
import io.waybill.ledger.checkpoints.StoredCheckpoints;
import io.waybill.ledger.db.GroupCommit;
import io.waybill.ledger.db.JdbcSteps.Statement;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.db.Row;
import io.waybill.ledger.db.Sql;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A {@link ParkingLedger} in PostgreSQL, group-committed. */
public final class StoredParking implements ParkingLedger {
  private static final Sql READ = Sql.of(StoredParking.class, "read-parked");
  private static final Sql MARK = Sql.of(StoredParking.class, "mark-passed");
  private static final Sql CHILDREN = Sql.of(StoredParking.class, "children");

  private static final Sql LOOK = Sql.of(StoredParking.class, "look");
  private static final Sql BEGIN_MAPS = Sql.of(StoredParking.class, "begin-maps");

  private record Looking(Claim claim, Begun begun, int room) {}

  private record NewMap(Checkpoint begun, ChildList children) {}

  private record Wanted(Claim claim, Steps steps, int room) {}

  private record Marked(Claim claim, Mark mark) {}

  private final Ledger ledger;
  private final String queue;
  private final long worker;
  private final Function<String, Format> formats;
  private final GroupCommit<Wanted, Optional<Waking>> wakings;
  private final GroupCommit<Looking, Optional<Look>> looks;
  private final ParentCommits<NewMap> maps;

  public StoredParking(Ledger ledger, String queue, long worker, Function<String, Format> formats) {
    this.ledger = ledger;
    this.queue = queue;
    this.worker = worker;
    this.formats = formats;
    wakings = new GroupCommit<>(ledger, this::wakeAll, Wanted::room);
    looks = new GroupCommit<>(ledger, this::lookAll, Looking::room);
    maps = new ParentCommits<>(ledger, this::beginAll, NewMap::children, map -> 0);
  }

  @Override
  public Function<Parked, CompletableFuture<Boolean>> parkings(Statement park) {
    return new Parkings(ledger, worker, park)::add;
  }

  @Override
  public CompletableFuture<Optional<Waking>> wake(Claim claim, Steps steps, int room) {
    return wakings.add(new Wanted(claim, steps, room));
  }

  @Override
  public CompletableFuture<Optional<Look>> look(Claim claim, Begun wait, int room) {
    return looks.add(new Looking(claim, wait, room));
  }

  @Override
  public CompletableFuture<Boolean> beginMap(Checkpoint begun, ChildList children) {
    return maps.add(new NewMap(begun, children));
  }

  @Override
  public List<Child> children(Claim claim, int from, int most) {
    Parameters page =
        new Parameters()
            .with("seq", claim.seq())
            .with("stage", claim.stage())
            .with("from", from)
            .with("most", most);
    return Row.allAs(Child.class, ledger.runUntilHeld(CHILDREN, page));
  }

  @Override
  public Format formatOf(String other) {
    return formats.apply(other);
  }

  private List<Optional<Waking>> wakeAll(List<Wanted> all) {
    // A queue has one route at a time.
    Steps steps = all.get(all.size() - 1).steps();
    Parameters wanted =
        new Parameters()
            .numbers("seqs", all, each -> each.claim().seq())
            .numbers("rooms", all, Wanted::room);
    List<Optional<Waking>> found =
        new ArrayList<>(Collections.nCopies(all.size(), Optional.empty()));
    List<Marked> changed = new ArrayList<>();
    List<List<StepTable.Step>> others = null;
    for (Row row : ledger.run(READ, wanted)) {
      int index = row.integer("n") - 1;
      Stop stop = StoredStops.read(row);
      Choice step = StepTable.choose(stop, steps.all());
      Facts facts = facts(row, stop.kind(), mark(row));
      Decision decision =
          row.flag("at_step") ? WaitTable.AT_STEP : WaitTable.decide(facts, steps.continues(step));
      boolean elsewhere = false;
      if (!(step instanceof Found)) {
        if (others == null) {
          others = new LostSteps(ledger).liveRoutes().getOrDefault(queue, List.of());
        }
        elsewhere =
            others.stream().anyMatch(route -> StepTable.choose(stop, route) instanceof Found);
      } else if (decision.mark() != facts.mark()) {
        changed.add(new Marked(all.get(index).claim(), decision.mark()));
      }
      found.set(index, Optional.of(waking(row, step, decision, elsewhere)));
    }
    if (!changed.isEmpty()) {
      mark(changed);
    }
    return found;
  }

  private void mark(List<Marked> all) {
    ledger.run(
        MARK,
        new Parameters()
            .with("worker", worker)
            .numbers("seqs", all, each -> each.claim().seq())
            .numbers("claims", all, each -> each.claim().token())
            .flags("passed", all, each -> each.mark() != Mark.NOT_PASSED)
            .flags("timedOut", all, each -> each.mark() == Mark.PASSED_WITHOUT_SIGNAL));
  }

  private List<Optional<Look>> lookAll(List<Looking> all) {
    List<Wait> waits = all.stream().map(each -> each.begun().waitsFor()).toList();
    Parameters wanted =
        new Parameters()
            .numbers("seqs", all, each -> each.claim().seq())
            .texts("begun", all, each -> each.begun().id().toString())
            .texts("kinds", waits, wait -> wait.kind().word())
            .texts("names", waits, Wait::name)
            .numbers("waits", waits, wait -> wait.time() == null ? -1 : wait.time().toMillis())
            .numbers("firsts", all, each -> each.begun().first())
            .numbers("children", all, each -> each.begun().children())
            .numbers("rooms", all, Looking::room);
    return Row.byInput(all.size(), ledger.run(LOOK, wanted)).stream()
        .map(found -> found.map(row -> look(row, waits.get(row.integer("n") - 1).kind())))
        .toList();
  }

  private List<Row> beginAll(List<NewMap> all) {
    List<Checkpoint> begun = all.stream().map(NewMap::begun).toList();
    Parameters claims =
        new Parameters()
            .with("worker", worker)
            .numbers("claims", begun, each -> each.claim().token());
    return ledger.run(BEGIN_MAPS, StoredCheckpoints.columns(claims, begun));
  }

  private static Look look(Row row, Wait.Kind kind) {
    return new Look(
        WaitTable.outcome(facts(row, kind, Mark.NOT_PASSED)),
        millis(row, "left_millis"),
        row.number("size"),
        row.textOrNull("signal"),
        notDone(row));
  }

  private static Mark mark(Row row) {
    if (!row.flag("passed")) {
      return Mark.NOT_PASSED;
    }
    return row.flag("timed_out") ? Mark.PASSED_WITHOUT_SIGNAL : Mark.PASSED;
  }

  private static Facts facts(Row row, Wait.Kind kind, Mark mark) {
    return new Facts(
        kind,
        signal(row),
        row.flag("time_is_up"),
        row.flag("child_unfinished"),
        row.number("failed") > 0,
        mark);
  }

  private static @Nullable NotDone notDone(Row row) {
    return row.has("first_failed")
        ? new NotDone(row.number("failed"), row.integer("first_failed"))
        : null;
  }

  private static @Nullable Duration millis(Row row, String column) {
    return row.has(column) ? Duration.ofMillis(row.number(column)) : null;
  }

  private static Signal signal(Row row) {
    if (!row.has("signal_is_late")) {
      return Signal.NONE;
    }
    return row.flag("signal_is_late") ? Signal.LATE : Signal.IN_TIME;
  }

  private static Waking waking(Row row, Choice step, Decision decision, boolean elsewhere) {
    return new Waking(
        step,
        new Wait(Wait.Kind.of(row.text("kind")), row.text("name"), millis(row, "wait_millis")),
        decision,
        elsewhere,
        row.number("size"),
        row.has("state") ? row.bytes("state") : null,
        row.textOrNull("signal"),
        row.integer("children"),
        notDone(row));
  }
}
