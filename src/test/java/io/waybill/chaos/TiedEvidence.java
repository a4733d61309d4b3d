package io.waybill.chaos;

import io.waybill.chaos.CountingService.Call;
import io.waybill.chaos.History.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads a job's {@link Wait} and {@link Turn} from the calls that the service saw. */
record TiedEvidence(
    CallLog log,
    Map<String, List<Call>> calls,
    Predicate<Call> remembered,
    Map<String, Row> rows,
    Map<String, Wait.Parked> parkings,
    Map<String, TiedLoad.Tied> tied) {

  @Nullable Wait waitOf(Job job) {
    if (!job.kind().waits()) {
      return null;
    }
    Optional<Call> last = committedCall(job);
    return new Wait(
        callsOf(job).filter(call -> !call.last()).map(this::span).toList(),
        parkings.get(job.id()),
        job.kind().awaitsSignal()
            ? List.of(Integer.toString(job.signal()))
            : job.children().stream().map(this::resultOf).toList(),
        job.kind() == Kind.SLEEP ? Kind.NAP : Duration.ZERO,
        last.map(Call::replies).orElse(List.of()),
        last.map(Call::at).orElse(Instant.MAX));
  }

  @Nullable Turn turnOf(Job job) {
    TiedLoad.Tied own = tied.get(job.id());
    if (own == null || own.tenant() == null) {
      return null;
    }
    Optional<Span> parked = Optional.ofNullable(waitOf(job)).flatMap(Wait::kept);
    return new Turn(
        job.queue(),
        own.tenant(),
        own.place(),
        callsOf(job).filter(remembered).map(Call::at).min(Instant::compareTo).orElse(Instant.MAX),
        Stream.concat(parked.stream(), committedCall(job).map(this::span).stream()).toList());
  }

  private Optional<Call> committedCall(Job job) {
    return callsOf(job)
        .filter(call -> Long.toString(call.number()).equals(resultOf(job)))
        .findAny();
  }

  private String resultOf(Job job) {
    return Optional.ofNullable(rows.get(job.id())).map(Row::result).orElse("none");
  }

  private Stream<Call> callsOf(Job job) {
    return calls.getOrDefault(job.id(), List.of()).stream();
  }

  private Span span(Call call) {
    return new Span(
        Long.toString(call.number()),
        call.attempt(),
        call.at(),
        log.answered.getOrDefault(call.number(), Instant.MAX));
  }
}
