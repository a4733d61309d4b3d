package io.waybill.chaos;

import io.waybill.call.batch.BatchProvider;
import io.waybill.call.batch.BatchProvider.Answer;
import io.waybill.call.batch.BatchProvider.Created;
import io.waybill.call.batch.BatchProvider.Point;
import io.waybill.call.batch.BatchProvider.Request;
import io.waybill.chaos.Step.Trick;
import io.waybill.support.Fault;
import io.waybill.support.Patience;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Model providers that refuse calls, or spoil batches. No job may repeat a call for that. */
final class ProviderFaults {
  /** A bad key, an empty account as three providers tell of it, a block, and an outage. */
  private static final List<Function<Request, Answer>> REFUSALS =
      List.of(
          request -> request.error(401, "invalid_api_key", "Incorrect API key provided"),
          request -> request.error(429, "insufficient_quota", "You exceeded your current quota"),
          request -> request.error(400, "invalid_request_error", "Your balance is too low"),
          request -> request.error(402, "payment_required", "Insufficient credits"),
          request -> request.error(403, "forbidden", "This region is not served"),
          request -> request.error(503, "unavailable", "The service is unavailable"));

  private ProviderFaults() {}

  /** Jobs that can fall back go on, and the others wait, although their routes catch everything. */
  static void refusesEveryone(Episode episode) throws Exception {
    Providers providers = episode.rig.providers;
    int first = episode.random.nextInt(REFUSALS.size());
    for (int i = 0; i < episode.pace.pick(REFUSALS.size(), 1); i++) {
      Function<Request, Answer> refusal = REFUSALS.get((first + i) % REFUSALS.size());
      var waiting = new ArrayList<String>();
      try (Fault refusing = providers.refuse(providers.first, refusal.andThen(Optional::of))) {
        waiting.addAll(episode.load.tied.submit(Queue.CATCHING, Kind.ASK, 10));
        waiting.addAll(episode.load.tied.submit(Queue.AGENTS, Kind.AGENT, 2));
        waiting.addAll(episode.load.tied.submit(Queue.PYTHON, Kind.AGENT, 2));
        episode.sleep(episode.pace.seconds(20, 5));
        episode.awaitFinished(episode.load.tied.submit(Queue.CATCHING, Kind.FALL_BACK, 4));
        episode.expect(
            episode.observer.unfinished().containsAll(waiting), "a job ended without its model");
      }
      episode.healed();
      episode.awaitFinished(waiting);
    }
  }

  /** Only the flagged jobs may catch a failure, and those of them that can fall back do not. */
  static void refusesSome(Episode episode) throws Exception {
    Load load = episode.load;
    var flagged = new ArrayList<Job>();
    for (int i = 0; i < episode.pace.pick(4, 1); i++) {
      flagged.add(load.job(Queue.CATCHING, Kind.ASK, 0));
      flagged.add(load.job(Queue.BATCHED, Kind.BATCH_AT_FIRST, 0));
      flagged.add(load.job(Queue.AGENTS, Kind.AGENT, 0));
      flagged.add(load.job(Queue.PYTHON, Kind.AGENT, 0));
    }
    flagged.replaceAll(job -> job.playing(Trick.BE_FLAGGED, 0));
    flagged.add(load.job(Queue.CATCHING, Kind.FALL_BACK, 0));
    List<String> ids = Load.ids(flagged);
    Providers providers = episode.rig.providers;
    try (Fault refusing =
        providers.refuse(
            providers.first,
            request ->
                Optional.of(request.error(403, "flagged", "This input was flagged"))
                    .filter(error -> ids.contains(request.prompt().split(":", -1)[0])))) {
      episode.awaitFinished(load.submit(flagged));
    }
    episode.healed();
  }

  /** Each provider hangs up on one create after it has made the batch, and on one before. */
  static void createLost(Episode episode) {
    for (Point point : List.of(Point.CREATE_DONE, Point.CREATE_RECEIVED)) {
      List<BatchProvider.Gate> gates =
          episode.rig.providers.both.stream().map(provider -> provider.blockAt(point)).toList();
      gates.forEach(BatchProvider.Gate::drop);
      submitBatched(episode);
      gates.forEach(BatchProvider.Gate::awaitReached);
    }
    episode.healed();
  }

  /** Batches expire with half of their requests run. */
  static void batchExpires(Episode episode) {
    spoil(episode, (provider, batch) -> provider.expire(batch.id(), batch.size() / 2));
  }

  /** The account runs dry in the middle of a batch, and then whole batches fail after a while. */
  static void batchFailsLate(Episode episode) {
    Providers providers = episode.rig.providers;
    Function<Request, Optional<Answer>> halfOfThem =
        request ->
            Optional.of(request.error(429, "insufficient_quota", "You exceeded your quota"))
                .filter(error -> request.batched() && request.prompt().hashCode() % 2 == 0);
    try (Fault first = providers.refuse(providers.first, halfOfThem);
        Fault second = providers.refuse(providers.second, halfOfThem)) {
      spoil(episode, Providers::finish);
    }
    spoil(episode, (provider, batch) -> provider.fail(batch.id()));
  }

  /** Batches make no progress, and have run one request by the time that they are cancelled. */
  static void batchOverdue(Episode episode) {
    Providers providers = episode.rig.providers;
    providers.both.forEach(provider -> provider.finishOnCancel(1));
    try (Fault idle = providers.endBatches((provider, batch) -> {});
        Fault partly = new Fault(() -> providers.both.forEach(each -> each.finishOnCancel(0)))) {
      episode.awaitFinished(submitBatched(episode));
    }
    episode.healed();
  }

  /** Until each provider has ended a batch of several requests in that way. */
  private static void spoil(Episode episode, BiConsumer<BatchProvider, Created> how) {
    Providers providers = episode.rig.providers;
    Set<BatchProvider> done = ConcurrentHashMap.newKeySet();
    try (Fault spoiling =
        providers.endBatches(
            how.andThen(
                (provider, batch) -> {
                  if (batch.size() > 1) {
                    done.add(provider);
                  }
                }))) {
      var submitted = new ArrayList<String>();
      Patience.until(
          "a spoilt batch at each provider",
          () -> {
            // Jobs can reach their deadline while Waybill rests after an earlier batch.
            if (Collections.disjoint(episode.observer.unfinished(), submitted)) {
              submitted.addAll(submitBatched(episode));
            }
            return done.containsAll(providers.both);
          });
    }
    episode.healed();
  }

  private static List<String> submitBatched(Episode episode) {
    TiedLoad tied = episode.load.tied;
    var ids = new ArrayList<>(tied.submit(Queue.BATCHED, Kind.BATCH_AT_FIRST, 8));
    ids.addAll(tied.submit(Queue.BATCHED, Kind.BATCH_AT_SECOND, 8));
    ids.addAll(tied.submit(Queue.AGENTS, Kind.BATCHING_AGENT, 2));
    ids.addAll(tied.submit(Queue.PYTHON, Kind.BATCHING_AGENT, 2));
    return ids;
  }
}
