package io.waybill.ledger.waits;

import io.waybill.job.StepTable.Stop;
import io.waybill.job.Wait;
import io.waybill.ledger.batches.BatchRequest;
import io.waybill.ledger.db.JdbcSteps.Statement;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Parameters;
import io.waybill.ledger.waits.ParkingLedger.Begun;
import io.waybill.ledger.waits.ParkingLedger.ChildList;
import io.waybill.ledger.waits.ParkingLedger.Open;
import io.waybill.ledger.waits.ParkingLedger.Parked;
import io.waybill.ledger.waits.ParkingLedger.Place;
import io.waybill.runtime.text.Texts;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Parks one queue's jobs, each in one transaction with its children and its batched requests. */
final class Parkings {
  private record Stored(long job, BatchRequest request) {}

  private final long worker;
  private final ParentCommits<Parked> commits;

  Parkings(Ledger ledger, long worker, Statement park) {
    this.worker = worker;
    commits =
        new ParentCommits<>(
            ledger, all -> park.run(columns(all)), Parkings::children, Parkings::bytes);
  }

  /** Answers whether the job's claim still held. */
  CompletableFuture<Boolean> add(Parked parked) {
    return commits.add(parked);
  }

  private Parameters columns(List<Parked> all) {
    List<Optional<Place>> places =
        all.stream().map(each -> Optional.ofNullable(each.place())).toList();
    List<Optional<Stop>> stops = places.stream().map(place -> place.map(Place::stop)).toList();
    List<Optional<Wait>> waits = places.stream().map(place -> place.map(Place::waitsFor)).toList();
    List<Stored> requests =
        all.stream()
            .flatMap(
                each -> requests(each).stream().map(one -> new Stored(each.claim().seq(), one)))
            .toList();
    return new Parameters()
        .numbers("requestJobs", requests, Stored::job)
        .numbers("requestCalls", requests, each -> each.request().call())
        .texts("requestSorts", requests, each -> each.request().sort())
        .texts("requestSteps", requests, each -> each.request().step())
        .numbers("requestInputs", requests, each -> each.request().inputs())
        .bytes("requestBodies", requests, each -> each.request().body())
        .texts("open", places, place -> place.map(Place::open).map(StoredStops::open).orElse(null))
        .with("worker", worker)
        .numbers("seqs", all, each -> each.claim().seq())
        .texts("ids", all, each -> each.claim().id())
        .numbers("claims", all, each -> each.claim().token())
        .flags("saved", all, Parked::saved)
        .texts("steps", stops, stop -> stop.map(Stop::step).orElse(null))
        .texts("addresses", stops, stop -> stop.map(Stop::address).orElse(null))
        .texts("rivals", stops, stop -> stop.map(StoredStops::rivals).orElse(null))
        .bytes("states", places, place -> place.map(Place::state).orElse(new byte[0]))
        .texts(
            "details",
            places,
            place -> place.map(Parkings::describe).orElse("its wait was not over"))
        .texts("kinds", waits, wait -> wait.map(of -> of.kind().word()).orElse(null))
        .texts("names", waits, wait -> wait.map(Wait::name).orElse(null))
        .numbers("children", all, each -> children(each).payloads().size())
        .numbers(
            "waits",
            places,
            place -> place.map(Parkings::wakeIn).map(Duration::toMillis).orElse(-1L));
  }

  private static String describe(Place place) {
    Open open = place.open();
    Wait told = place.waitsFor();
    if (open == null) {
      return told.describe(place.children().size());
    }
    List<Begun> same = open.waits().stream().filter(wait -> wait.waitsFor().equals(told)).toList();
    int others =
        open.waits().size()
            - same.size()
            + (told.kind() == Wait.Kind.BATCH ? 0 : open.calls().size());
    return told.describe(same.stream().mapToInt(Begun::children).sum())
        + (others == 0 ? "" : ", and " + Texts.count(others, "other wait"));
  }

  private static @Nullable Duration wakeIn(Place place) {
    return place.open() == null ? place.waitsFor().time() : place.open().wakeIn();
  }

  private static ChildList children(Parked parked) {
    Place place = parked.place();
    return place == null
        ? new ChildList(parked.claim(), "", List.of(), null)
        : new ChildList(parked.claim(), place.waitsFor().name(), place.children(), place.trace());
  }

  private static List<BatchRequest> requests(Parked parked) {
    Place place = parked.place();
    return place == null || place.open() == null ? List.of() : place.open().requests();
  }

  private static long bytes(Parked parked) {
    long state = parked.place() == null ? 0 : parked.place().state().length;
    return state + requests(parked).stream().mapToLong(each -> each.body().length).sum();
  }
}
