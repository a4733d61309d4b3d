package io.waybill.call.batch;

import com.fasterxml.jackson.core.JsonProcessingException;
import io.waybill.call.batch.BatchApi.Draft;
import io.waybill.call.batch.BatchApi.Failed;
import io.waybill.call.batch.BatchApi.Match;
import io.waybill.call.batch.BatchApi.Remote;
import io.waybill.call.wire.Connections;
import io.waybill.ledger.batches.BatchReports;
import io.waybill.ledger.batches.StoredBatch;
import io.waybill.ledger.batches.StoredBatch.Ending;
import io.waybill.ledger.batches.StoredBatch.Facts;
import io.waybill.ledger.batches.StoredBatch.Line;
import io.waybill.ledger.batches.StoredBatch.Look;
import io.waybill.ledger.calls.Target;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Json;
import io.waybill.runtime.text.Texts;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes one batch as far as it can go now. A create has no idempotency key, so it is sent once, and
 * a request leaves its batch only when the provider is known not to have billed it.
 */
final class BatchRun {
  private static final Logger LOG = LoggerFactory.getLogger(BatchRun.class);

  /** These two end the only cases in which a request may be billed twice. */
  private static final Duration UNLISTED = Duration.ofMinutes(15);

  private static final Duration UNREADABLE = Duration.ofHours(1);

  private static final Duration UNDELETED = Duration.ofDays(1);
  private static final String ANOTHER_KEY = "; it was sent with another key or to another server";
  private static final Duration SHORTEST_REST = Duration.ofSeconds(1);
  private static final Duration LONGEST_REST = Duration.ofMinutes(1);

  /** Breaks off the sending of a batch, because one of its jobs has been erased meanwhile. */
  private static final class RequestErased extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  private final StoredBatch batch;
  private final BiFunction<Target, String, BatchModel> models;
  private final Supplier<Connections> connections;

  /** The listed batches that looked like the one whose create was lost, and proved not to be. */
  private final List<String> strangers = new ArrayList<>();

  private @Nullable Remote remote;
  private boolean cancelled;

  BatchRun(
      StoredBatch batch,
      BiFunction<Target, String, BatchModel> models,
      Supplier<Connections> connections) {
    this.batch = batch;
    this.models = models;
    this.connections = connections;
  }

  /** For a batch that this worker has just begun. */
  void send() {
    batch.facts().ifPresent(this::send);
  }

  /** For a batch whose time has come. */
  void look() {
    batch.facts().ifPresent(this::look);
  }

  private void send(Facts empty) {
    boolean intended = false;
    String file = "";
    try {
      BatchApi api = api(empty);
      batch.fill(api.limits().inputs(), api.limits().bytes());
      int count = batch.facts().map(Facts::requests).orElse(0);
      if (count == 0) {
        batch.close(Ending.NOTHING, null);
        batch.remove();
        return;
      }
      Draft draft =
          new Draft(batch.id(), empty.path(), headers(empty), count, sink -> write(sink, count));
      file = api.upload(draft);
      intended = batch.intend(file);
      if (!intended) {
        api.delete(batch.id(), file, null);
        return;
      }
      remote = api.create(draft, file);
      if (batch.opened(remote.id())) {
        LOG.info(
            "{} has the batch {}, of {}", label(empty), remote.id(), Texts.count(count, "request"));
      } else {
        api.cancel(remote.id());
      }
      leave(empty, null);
    } catch (RequestErased e) {
      close(Ending.NOTHING, null);
    } catch (Failed e) {
      if (intended && e.doubtful) {
        LOG.warn("{} may have created a batch, which is searched for: {}", label(empty), said(e));
        leave(empty, said(e));
      } else {
        String trouble = e.isNoApi() && file.isEmpty() ? BatchReports.NO_API : said(e);
        LOG.warn("{} takes no batch, and its jobs wait: {}", label(empty), trouble);
        close(e.status == 413 || e.status == 429 ? Ending.TOO_MUCH : Ending.FAILED, trouble);
      }
    }
  }

  private void look(Facts facts) {
    strangers.addAll(facts.strangers());
    try {
      switch (facts.state()) {
        // Its worker has gone, and had not got as far as the create.
        case "gathering" -> close(Ending.NOTHING, null);
        case "creating" -> search(facts);
        case "open" -> poll(facts, Objects.requireNonNull(facts.providerId()));
        default -> clear(facts);
      }
    } catch (Failed e) {
      stayUnread(facts, said(e) + (hasAnotherKey(facts) ? ANOTHER_KEY : ""));
    } catch (RuntimeException e) {
      // Otherwise it would be tried again every second, and never be given up.
      stayUnread(facts, "it could not be attended to; the worker's log says why");
      throw e;
    }
  }

  private boolean hasAnotherKey(Facts facts) {
    try {
      return !model(facts).server().account().equals(facts.account());
    } catch (BadInput notSetUp) {
      return false;
    }
  }

  private void search(Facts facts) throws Failed {
    BatchApi api = api(facts);
    boolean anyUnproved = false;
    String file = Objects.toString(facts.file(), "");
    for (Match match : api.search(batch.id(), file, facts.requests(), facts.since())) {
      if (strangers.contains(match.id())) {
        continue;
      }
      Remote found = api.poll(match.id());
      if (match.proved() || (found.ended() && Results.isOurs(api, found, batch.id()))) {
        if (batch.opened(match.id())) {
          poll(facts, match.id());
        }
        return;
      } else if (found.ended()) {
        strangers.add(match.id());
      } else {
        anyUnproved = true;
      }
    }
    if (!anyUnproved && hasLasted(facts.unreadableSince(), UNLISTED, facts)) {
      giveUp(
          facts, "the answer to its batch's create was lost, and the provider lists no such batch");
    } else {
      stayUnread(
          facts,
          "the answer to its create was lost; "
              + (anyUnproved ? "a batch that may be it has yet to end" : "it is not listed yet"));
    }
  }

  private void poll(Facts facts, String id) throws Failed {
    BatchApi api = api(facts);
    Remote now = api.poll(id);
    remote = now;
    if (now.ended()) {
      Results results = new Results(batch, model(facts));
      results.collect(api, now);
      if (now.overLimit()) {
        close(Ending.TOO_MUCH, "the provider's queue is full, so less is sent at a time");
      } else if (results.anyDecided() || facts.cancelled()) {
        close(results.anyDecided() ? Ending.WORKED : Ending.NOTHING, null);
      } else {
        String why = Objects.requireNonNullElse(now.error(), results.lastWords(now.status()));
        LOG.warn("{}: the batch {} came to nothing: {}", label(facts), id, Texts.oneLine(why));
        close(Ending.FAILED, why);
      }
      return;
    }
    boolean late = !facts.now().isBefore(facts.deadline());
    if (!facts.cancelled() && (late || !facts.wanted())) {
      api.cancel(id);
      cancelled = true;
      // A cancel takes minutes, so the hour after which the batch is given up starts again.
      leave(facts, null);
    } else if (isLost(facts)) {
      giveUp(facts, "its batch had not ended an hour after it was cancelled");
    } else {
      batch.leave(look(facts, null, /* unreadable= */ late));
    }
  }

  /** The hour counts only while a worker is trying, so that a closed laptop costs nothing. */
  private static boolean isLost(Facts facts) {
    return hasLasted(facts.deadline(), UNREADABLE, facts)
        && hasLasted(facts.unreadableSince(), UNREADABLE, facts);
  }

  private void stayUnread(Facts facts, String why) {
    if (isLost(facts)) {
      giveUp(facts, "its batch was still unreadable an hour after its deadline: " + why);
    } else {
      leave(facts, why);
    }
  }

  private void giveUp(Facts facts, String why) {
    LOG.warn(
        "{}: {} may be billed twice: {}",
        label(facts),
        Texts.count(facts.requests(), "request"),
        why);
    batch.giveUp(why);
    close(Ending.NOTHING, null);
  }

  private void close(Ending ending, @Nullable String trouble) {
    batch.close(ending, trouble);
    batch.facts().ifPresent(this::clear);
  }

  private void clear(Facts facts) {
    batch.putBack();
    try {
      BatchApi api = api(facts);
      String id = facts.providerId();
      api.delete(batch.id(), facts.file(), remote != null || id == null ? remote : find(api, id));
    } catch (Failed e) {
      // With no answer at all, or a key or a server that takes no batches, nothing was left there.
      boolean mayBeLeft = facts.file() != null || e.doubtful;
      if (mayBeLeft && !hasLasted(facts.since(), UNDELETED, facts)) {
        leave(facts, said(e));
        return;
      } else if (mayBeLeft) {
        LOG.warn("{}: a batch's files could not be deleted: {}", label(facts), said(e));
      }
    }
    batch.remove();
  }

  private static @Nullable Remote find(BatchApi api, String id) throws Failed {
    try {
      return api.poll(id);
    } catch (Failed e) {
      if (e.status == 404) {
        return null;
      }
      throw e;
    }
  }

  private void write(BatchApi.Sink sink, int count) throws IOException {
    int written = 0;
    while (written < count) {
      List<Line> page = batch.after(written);
      if (page.isEmpty()) {
        throw new RequestErased();
      }
      for (Line line : page) {
        if (line.body() == null || line.line() != ++written) {
          throw new RequestErased();
        }
        sink.add(Results.customId(batch.id(), written), line.body());
      }
    }
  }

  private void leave(Facts facts, @Nullable String trouble) {
    batch.leave(look(facts, trouble, trouble != null));
  }

  /** Polls slow down as the batch ages, and speed up again at its deadline. */
  private Look look(Facts facts, @Nullable String trouble, boolean unreadable) {
    Instant from = facts.now().isBefore(facts.deadline()) ? facts.since() : facts.deadline();
    Duration tenth = Duration.between(from, facts.now()).dividedBy(10);
    return new Look(
        remote == null ? "" : remote.status(),
        remote == null ? 0 : remote.answered(),
        cancelled,
        strangers,
        Objects.toString(trouble, ""),
        unreadable,
        Collections.min(List.of(Collections.max(List.of(tenth, SHORTEST_REST)), LONGEST_REST)));
  }

  private BatchModel model(Facts facts) {
    return models.apply(new Target(facts.name(), facts.model()), facts.path());
  }

  private BatchApi api(Facts facts) throws Failed {
    try {
      return BatchApis.of(model(facts).server(), connections.get());
    } catch (BadInput e) {
      throw new Failed(String.valueOf(e.getMessage()), 0, /* doubtful= */ false);
    }
  }

  private static boolean hasLasted(@Nullable Instant since, Duration time, Facts facts) {
    return since != null && !since.plus(time).isAfter(facts.now());
  }

  private static Map<String, String> headers(Facts facts) {
    try {
      return Json.MAPPER.readerForMapOf(String.class).readValue(facts.headers());
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String label(Facts facts) {
    return Texts.oneLine(new Target(facts.name(), facts.model()).label());
  }

  private static String said(Failed failure) {
    return Texts.oneLine(String.valueOf(failure.getMessage()));
  }
}
