package io.waybill.ops.submit;

import io.waybill.job.Conflict;
import io.waybill.job.JobState;
import io.waybill.job.NewJob;
import io.waybill.ledger.db.Ledger;
import io.waybill.ledger.db.Transaction;
import io.waybill.ledger.jobs.Submissions;
import io.waybill.ledger.jobs.Submissions.Novelty;
import io.waybill.ledger.jobs.Submissions.Stored;
import io.waybill.ledger.reports.JobSet;
import io.waybill.runtime.Blocking;
import io.waybill.runtime.Progress;
import io.waybill.runtime.text.Texts;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One submit: stores its jobs in one transaction, keeping only their numbers in memory. */
public final class Intake {
  private static final int BATCH_JOBS = 1000;
  private static final int BATCH_BYTES = 4 * 1024 * 1024;

  private final Ledger ledger;
  private final String queue;
  private final String actor;
  private final Runnable fence;
  private final LongStream.Builder all = LongStream.builder();
  private final LongStream.Builder due = LongStream.builder();
  private long stored;
  private long known;
  private @Nullable String lastId;

  /** {@code fence} runs first in the transaction, and throws if the actor may not submit. */
  public Intake(Ledger ledger, String queue, String actor, Runnable fence) {
    this.ledger = ledger;
    this.queue = queue;
    this.actor = actor;
    this.fence = fence;
  }

  public Submitted submit(Iterator<Input> inputs, Dispatcher dispatcher, Progress progress) {
    List<Input> batch = nextBatch(inputs);
    boolean several = inputs.hasNext();
    try (Transaction transaction = ledger.begin()) {
      fence.run();
      while (!batch.isEmpty()) {
        CompletableFuture<List<Input>> next =
            CompletableFuture.supplyAsync(() -> nextBatch(inputs), Blocking.THREAD);
        store(batch, several);
        progress.reached("read", stored + known);
        batch = Blocking.join(next);
      }
      transaction.commit();
    }
    JobSet jobs = new JobSet(queue, all.build());
    Dispatched dispatched = dispatcher.dispatch(due.build().toArray(), jobs, progress);
    return new Submitted(
        queue, stored, known, stored + known == 1 ? lastId : null, dispatched, jobs);
  }

  private static List<Input> nextBatch(Iterator<Input> inputs) {
    List<Input> batch = new ArrayList<>();
    long bytes = 0;
    while (batch.size() < BATCH_JOBS && bytes < BATCH_BYTES && inputs.hasNext()) {
      Input input = inputs.next();
      batch.add(input);
      bytes += input.job().payload().length;
    }
    return batch;
  }

  private void store(List<Input> batch, boolean several) {
    Submissions submissions = new Submissions(ledger);
    List<NewJob> jobs = batch.stream().map(Input::job).toList();
    List<Stored> answers =
        several ? submissions.storePart(queue, jobs, actor) : submissions.store(queue, jobs, actor);
    for (int i = 0; i < batch.size(); i++) {
      NewJob job = batch.get(i).job();
      Stored answer = answers.get(i);
      if (answer.novelty() == Novelty.CONFLICT) {
        throw new Conflict(
            batch.get(i).origin()
                + ": the id '"
                + Texts.oneLine(job.id())
                + "' is already used in "
                + queue
                + " for other content");
      } else if (answer.novelty() == Novelty.NEW) {
        stored++;
      } else {
        known++;
      }
      lastId = job.id();
      all.add(answer.seq());
      if (answer.state() == JobState.PENDING && !answer.scheduled()) {
        due.add(answer.seq());
      }
    }
  }
}
