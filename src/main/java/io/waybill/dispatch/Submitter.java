package io.waybill.dispatch;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.waybill.job.Conflict;
import io.waybill.job.JobState;
import io.waybill.job.submit.Input;
import io.waybill.job.submit.Membership;
import io.waybill.job.submit.NewJob;
import io.waybill.ledger.db.GroupCommit;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Transaction;
import io.waybill.ledger.dispatch.Dispatches;
import io.waybill.ledger.dispatch.Dispatches.Published;
import io.waybill.ledger.submit.Submissions;
import io.waybill.ledger.submit.Submissions.Novelty;
import io.waybill.ledger.submit.Submissions.Start;
import io.waybill.ledger.submit.Submissions.Stored;
import io.waybill.ledger.submit.Submissions.Waiting;
import io.waybill.runtime.Blocking;
import io.waybill.runtime.Progress;
import io.waybill.runtime.ServerFailure;
import io.waybill.runtime.text.Texts;
import io.waybill.trace.JobSpan;
import io.waybill.trace.Tracing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The one way to submit, for every front: store, and only then publish. A submit has succeeded once
 * its jobs are stored. If the broker is away they are pending, and a relay dispatches them later.
 */
public final class Submitter {
  /** No viewer opens a trace of a million jobs, and a sampler would keep all of them or none. */
  private static final int MOST_IN_OWN_TRACE = 1000;

  /** Who submits. Equal senders' single jobs share statements. */
  public interface Sender {
    /** The name for the job's timeline. */
    String actor();

    /** Runs first in the storing transaction, and throws if the sender may no longer submit. */
    default @Nullable Runnable fence() {
      return null;
    }

    /** If not, a single job is only stored, and a relay publishes it with others. */
    default boolean awaitsBroker() {
      return true;
    }
  }

  /** A sender who needs no right. */
  public record Named(String actor) implements Sender {}

  /**
   * One who submits many jobs one after the other, and would wait for a confirm between each two.
   */
  public record Serial(String actor) implements Sender {
    @Override
    public boolean awaitsBroker() {
      return false;
    }
  }

  /** {@code trouble} says why a job that is due has not reached the broker. */
  public record One(boolean created, JobState state, @Nullable String trouble) {}

  /** {@code seqs} are the numbers of all the jobs, new and known. */
  public record Many(
      long stored, long known, @Nullable String lastId, LongStream seqs, Sent sent) {}

  private record Lane(String queue, Sender sender) {}

  /** A job that is stored, and the publishes of the jobs that were leased with it. */
  private record Storing(
      Stored stored,
      CompletableFuture<List<Published>> publishes,
      @Nullable ServerFailure brokerTrouble) {}

  private final Ledger ledger;
  private final Supplier<Relay> relay;
  private final Tracing tracing;
  private final Duration patience;
  private final Submissions submissions;
  private final Map<Lane, GroupCommit<NewJob, Optional<Storing>>> lanes = new ConcurrentHashMap<>();

  /** A single job waits out a database outage for {@code patience}, and then its caller is told. */
  public Submitter(Ledger ledger, Supplier<Relay> relay, Tracing tracing, Duration patience) {
    this.tracing = tracing;
    this.ledger = ledger;
    this.relay = relay;
    this.patience = patience;
    this.submissions = new Submissions(ledger);
  }

  /**
   * Submits one job, in the calling thread's transaction if it has one.
   *
   * @throws Conflict if its id is used for other content
   */
  public One submit(String queue, Sender sender, Input input) {
    JobSpan span = tracing.send(queue, input.job().headers());
    try {
      One one = submitOne(queue, sender, input, span.toStore());
      span.with("messaging.message.id", input.job().id())
          .with("waybill.known", one.created() ? 0 : 1);
      return one;
    } catch (RuntimeException e) {
      span.fail(e);
      throw e;
    } finally {
      span.close();
    }
  }

  private One submitOne(String queue, Sender sender, Input input, @Nullable String trace) {
    List<NewJob> job = List.of(input.job().traced(trace));
    if (ledger.inTransaction()) {
      Stored stored =
          check(
              queue,
              input,
              submissions.store(queue, job, sender.actor(), Start.PENDING, Waiting.FREELY).get(0));
      ledger.afterCommit(relay.get()::wake);
      return new One(stored.novelty() == Novelty.NEW, stored.state(), null);
    }
    Lane lane = new Lane(queue, sender);
    Storing storing =
        Blocking.join(lanes.computeIfAbsent(lane, this::group).add(job.get(0)))
            // It must wait for another submit of its id, and the lane's other jobs need not.
            .orElseGet(
                () -> ledger.untilHeld(() -> store(lane, job, Waiting.FREELY), patience).get(0));
    Stored stored = check(queue, input, storing.stored());
    if (!sender.awaitsBroker()) {
      relay.get().wake();
      return new One(stored.novelty() == Novelty.NEW, stored.state(), null);
    }
    Sent sent = publish(queue, storing);
    return new One(stored.novelty() == Novelty.NEW, sent.stateOf(stored), sent.trouble());
  }

  /**
   * Stores all of the jobs or none, keeping only their numbers in memory, and then publishes those
   * that are due. {@code inputs} is read on other threads too, one at a time.
   *
   * @throws Conflict if an id is used for other content
   */
  public Many submit(String queue, Sender sender, Iterator<Input> inputs, Progress progress) {
    List<Input> first = nextBatch(inputs);
    JobSpan span =
        first.isEmpty() ? JobSpan.NONE : tracing.send(queue, first.get(0).job().headers());
    try {
      Many many = submitAll(queue, sender, first, inputs, span, progress);
      span.with("messaging.batch.message_count", many.stored() + many.known())
          .with("waybill.known", many.known());
      return many;
    } catch (RuntimeException e) {
      span.fail(e);
      throw e;
    } finally {
      span.close();
    }
  }

  private Many submitAll(
      String queue,
      Sender sender,
      List<Input> batch,
      Iterator<Input> inputs,
      JobSpan span,
      Progress progress) {
    String trace = span.toStore();
    long inTrace = span.isRoot() ? MOST_IN_OWN_TRACE : Long.MAX_VALUE;
    boolean only = !inputs.hasNext();
    Start start = brokerTrouble() != null ? Start.PENDING : only ? Start.LEASED : Start.BATCHED;
    List<Long> batches = new ArrayList<>();
    LongStream.Builder all = LongStream.builder();
    LongStream.Builder due = LongStream.builder();
    List<Stored> answers = List.of();
    long read = 0;
    long known = 0;
    String lastId = null;
    try (Transaction transaction = begin(sender)) {
      while (!batch.isEmpty()) {
        CompletableFuture<List<Input>> next =
            only
                ? completedFuture(List.of())
                : CompletableFuture.supplyAsync(() -> nextBatch(inputs), Blocking.THREAD);
        List<NewJob> jobs = new ArrayList<>(batch.size());
        for (Input input : batch) {
          jobs.add(input.job().traced(read + jobs.size() < inTrace ? trace : null));
        }
        answers =
            only
                ? submissions.storeOnly(transaction, queue, jobs, sender.actor(), start)
                : submissions.store(queue, jobs, sender.actor(), start, Waiting.IN_TURN);
        for (int i = 0; i < batch.size(); i++) {
          Stored stored = check(queue, batch.get(i), answers.get(i));
          all.add(stored.seq());
          known += stored.novelty() == Novelty.KNOWN ? 1 : 0;
          if (stored.due() && stored.lease() == null) {
            due.add(stored.seq());
          }
        }
        if (!only) {
          leases(answers).limit(1).forEach(first -> batches.add(first.leasedAtMicros()));
        }
        read += jobs.size();
        lastId = jobs.get(jobs.size() - 1).id();
        progress.reached("read", read);
        batch = Blocking.join(next);
      }
      transaction.commit();
    }
    CompletableFuture<List<Published>> leased = send(queue, only ? answers : List.of());
    Sent sent = relay.get().dispatch(queue, batches, due.build().toArray(), progress);
    sent.await(leased);
    return new Many(read - known, known, lastId, all.build(), sent);
  }

  /** For a submit that has no jobs: makes its group known, and arms it if it has a {@code then}. */
  public void open(String queue, Sender sender, Membership membership) {
    String group = membership.group();
    if (group != null && ledger.inTransaction()) {
      submissions.open(queue, membership);
    } else if (group != null) {
      ledger.untilHeld(
          () -> {
            try (Transaction transaction = begin(sender)) {
              submissions.open(queue, membership);
              transaction.commit();
              return group;
            }
          },
          patience);
    }
  }

  /** Publishes jobs that are stored already, as after a replay. */
  public Sent dispatch(String queue, long[] seqs, Progress progress) {
    return seqs.length == 0 ? new Sent(Progress.NONE) : relay.get().dispatch(queue, seqs, progress);
  }

  private GroupCommit<NewJob, Optional<Storing>> group(Lane lane) {
    return new GroupCommit<>(
        ledger,
        jobs -> {
          try {
            return store(lane, jobs, Waiting.BRIEFLY).stream().map(Optional::of).toList();
          } catch (ServerFailure e) {
            if (!Submissions.gaveWay(e)) {
              throw e;
            }
            return Collections.nCopies(jobs.size(), Optional.empty());
          }
        },
        job -> job.payload().length,
        patience);
  }

  private List<Storing> store(Lane lane, List<NewJob> jobs, Waiting waiting) {
    ServerFailure trouble = brokerTrouble();
    List<Stored> answers;
    // With no fence, one statement is its own transaction and saves a round trip.
    try (Transaction transaction = lane.sender().fence() == null ? null : begin(lane.sender())) {
      answers =
          submissions.store(
              lane.queue(),
              jobs,
              lane.sender().actor(),
              trouble == null && lane.sender().awaitsBroker() ? Start.LEASED : Start.PENDING,
              waiting);
      if (transaction != null) {
        transaction.commit();
      }
    }
    CompletableFuture<List<Published>> publishes = send(lane.queue(), answers);
    return answers.stream().map(stored -> new Storing(stored, publishes, trouble)).toList();
  }

  private Sent publish(String queue, Storing storing) {
    Stored stored = storing.stored();
    Sent sent = new Sent(Progress.NONE);
    if (stored.lease() != null) {
      sent.await(
          storing
              .publishes()
              .thenApply(
                  all ->
                      all.stream().filter(each -> each.dispatch().seq() == stored.seq()).toList()));
    } else if (stored.due() && storing.brokerTrouble() != null) {
      sent.failed(storing.brokerTrouble());
    } else if (stored.due()) {
      return dispatch(queue, new long[] {stored.seq()}, Progress.NONE);
    } else if (stored.state() == JobState.PENDING) {
      relay.get().wake();
    }
    return sent;
  }

  private CompletableFuture<List<Published>> send(String queue, List<Stored> answers) {
    List<Dispatches.Dispatch> leased = leases(answers).toList();
    return leased.isEmpty() ? completedFuture(List.of()) : relay.get().send(queue, leased);
  }

  private static Stream<Dispatches.Dispatch> leases(List<Stored> answers) {
    return answers.stream().flatMap(stored -> Stream.ofNullable(stored.lease()));
  }

  private @Nullable ServerFailure brokerTrouble() {
    try {
      relay.get().checkReady();
      return null;
    } catch (ServerFailure e) {
      return e;
    }
  }

  private Transaction begin(Sender sender) {
    Transaction transaction = ledger.begin();
    try {
      Optional.ofNullable(sender.fence()).ifPresent(Runnable::run);
      return transaction;
    } catch (RuntimeException | Error e) {
      transaction.close();
      throw e;
    }
  }

  private static Stored check(String queue, Input input, Stored stored) {
    String how =
        switch (stored.novelty()) {
          case NEW, KNOWN -> null;
          case CONFLICT -> " for other content";
          case ELSEWHERE ->
              input.job().membership().group() == null
                  ? " by a group's job"
                  : " outside that group";
          case ANOTHERS -> "";
        };
    if (how != null) {
      throw new Conflict(
          "%s: the id '%s' is already used in %s%s"
              .formatted(input.origin(), Texts.oneLine(input.job().id()), queue, how));
    }
    return stored;
  }

  private static List<Input> nextBatch(Iterator<Input> inputs) {
    List<Input> batch = new ArrayList<>();
    long bytes = 0;
    while (batch.size() < Dispatches.BATCH && bytes < Submissions.BATCH_BYTES && inputs.hasNext()) {
      Input input = inputs.next();
      batch.add(input);
      bytes += input.job().payload().length;
    }
    return batch;
  }
}
