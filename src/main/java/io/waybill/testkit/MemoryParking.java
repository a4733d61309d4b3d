package io.waybill.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.waybill.job.Claim;
import io.waybill.job.Conflict;
import io.waybill.job.JobState;
import io.waybill.job.StepTable;
import io.waybill.job.Wait;
import io.waybill.job.WaitTable;
import io.waybill.job.WaitTable.Mark;
import io.waybill.job.payload.Content;
import io.waybill.job.payload.Format;
import io.waybill.ledger.db.JdbcSteps.Statement;
import io.waybill.ledger.waits.ParkingLedger;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;

/** One queue's waits. No time passes in it: the test says when a wait is over. */
final class MemoryParking implements ParkingLedger {
  private static final class Waiting {
    final Place place;
    List<Child> children = List.of();
    boolean elapsed;
    Mark mark = Mark.NOT_PASSED;

    Waiting(Place place) {
      this.place = place;
    }
  }

  private final Consumer<Parked> onParked;
  private final Function<String, Format> formats;
  private final Map<String, Waiting> waits = new HashMap<>();
  private final Map<String, Map<String, String>> signals = new HashMap<>();

  MemoryParking(Consumer<Parked> onParked, Function<String, Format> formats) {
    this.onParked = onParked;
    this.formats = formats;
  }

  synchronized boolean has(String id) {
    return waits.containsKey(id);
  }

  synchronized Place place(String id, Wait.Kind... kinds) {
    Waiting waiting = waits.get(id);
    if (waiting == null || !List.of(kinds).contains(waiting.place.waitsFor().kind())) {
      throw new IllegalStateException("job '" + id + "' has not stopped at such a wait");
    }
    return waiting.place;
  }

  synchronized void signal(String id, String name, String json) {
    String first = signals.computeIfAbsent(id, job -> new HashMap<>()).putIfAbsent(name, json);
    if (first != null
        && !Arrays.equals(
            Content.valueDigest(first.getBytes(UTF_8)),
            Content.valueDigest(json.getBytes(UTF_8)))) {
      throw new Conflict(
          "job '" + id + "' already has the signal " + name + ", with another value");
    }
  }

  synchronized void elapse(String id) {
    if (place(id, Wait.Kind.TIME, Wait.Kind.SIGNAL).waitsFor().time() == null) {
      throw new IllegalStateException("job '" + id + "' waits with no timeout");
    }
    waiting(id).elapsed = true;
  }

  synchronized void finish(String id, List<Child> children) {
    int made = place(id, Wait.Kind.CHILDREN).children().size();
    if (children.size() != made) {
      throw new IllegalArgumentException(
          "job '" + id + "' has " + made + " children, not " + children.size());
    }
    waiting(id).children = children;
  }

  synchronized boolean isOver(String id) {
    return WaitTable.outcome(facts(id)) != WaitTable.Outcome.NOT_OVER;
  }

  /** Answers whether the job is to wait again. */
  synchronized boolean replay(String id, boolean fresh) {
    if (fresh) {
      waits.remove(id);
      signals.remove(id);
    }
    Waiting waiting = waits.get(id);
    if (waiting == null || waiting.mark != Mark.NOT_PASSED) {
      return false;
    }
    waiting.elapsed = false;
    waiting.children = List.of();
    return true;
  }

  @Override
  public Function<Parked, CompletableFuture<Boolean>> parkings(Statement park) {
    return parked -> {
      onParked.accept(parked);
      Place place = parked.place();
      if (place != null) {
        synchronized (this) {
          waits.put(parked.claim().id(), new Waiting(place));
        }
      }
      return completedFuture(true);
    };
  }

  @Override
  public synchronized CompletableFuture<Optional<Waking>> wake(Claim claim, Steps steps, int room) {
    Waiting waiting = waiting(claim.id());
    Place place = waiting.place;
    List<Long> failed =
        LongStream.range(0, waiting.children.size())
            .filter(i -> waiting.children.get((int) i).state() != JobState.DONE)
            .boxed()
            .toList();
    StepTable.Choice step = StepTable.choose(place.stop(), steps.all());
    WaitTable.Decision decision = WaitTable.decide(facts(claim.id()), steps.continues(step));
    if (step instanceof StepTable.Found) {
      waiting.mark = decision.mark();
    }
    return completedFuture(
        Optional.of(
            new Waking(
                step,
                place.waitsFor(),
                decision,
                /* elsewhere= */ false,
                place.state().length,
                place.state(),
                signal(claim.id()).orElse(null),
                waiting.children.size(),
                failed.size(),
                failed.isEmpty() ? null : failed.get(0))));
  }

  @Override
  public synchronized List<Child> children(Claim claim, int from, int most) {
    return waiting(claim.id()).children.stream().skip(from).limit(most).toList();
  }

  @Override
  public Format formatOf(String queue) {
    return formats.apply(queue);
  }

  private WaitTable.Facts facts(String id) {
    Waiting waiting = waiting(id);
    return new WaitTable.Facts(
        waiting.place.waitsFor().kind(),
        signal(id).isPresent() ? WaitTable.Signal.IN_TIME : WaitTable.Signal.NONE,
        waiting.elapsed,
        waiting.children.size() < waiting.place.children().size(),
        waiting.children.stream().anyMatch(child -> child.state() != JobState.DONE),
        waiting.mark);
  }

  private Optional<String> signal(String id) {
    Wait wait = waiting(id).place.waitsFor();
    return Optional.ofNullable(signals.getOrDefault(id, Map.of()).get(wait.name()))
        .filter(value -> wait.kind() == Wait.Kind.SIGNAL);
  }

  private Waiting waiting(String id) {
    return Objects.requireNonNull(waits.get(id));
  }
}
