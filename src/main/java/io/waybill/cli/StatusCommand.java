package io.waybill.cli;

import io.waybill.app.Client;
import io.waybill.ledger.jobs.Schedules;
import io.waybill.ledger.models.CallReports.PausedModel;
import io.waybill.ledger.reports.QueueStats.LiveWorker;
import io.waybill.ledger.reports.QueueStats.QueueStatus;
import io.waybill.runtime.text.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "status", description = "Count each queue's jobs by state, and its live workers.")
final class StatusCommand extends Subcommand {
  record Status(List<QueueStatus> queues, List<PausedModel> pausedModels) {}

  @Override
  public Integer call() {
    try (Client client = Client.ofLedger(settings())) {
      List<QueueStatus> queues = client.operations().status();
      List<PausedModel> held = client.operations().pausedModels();
      print(
          new Status(queues, held),
          () -> {
            describe(queues);
            held.forEach(model -> terminal().line(ModelWords.paused(model)));
          });
      return Exit.FINE;
    }
  }

  private void describe(List<QueueStatus> queues) {
    if (queues.isEmpty()) {
      terminal()
          .line("No queues yet. A queue becomes known when `waybill run` first runs its route.");
      return;
    }
    Table table =
        new Table()
            .row(
                "QUEUE",
                "PENDING",
                "QUEUED",
                "RUNNING",
                "PARKED",
                "DONE",
                "DEAD",
                "CANCELLED",
                "WORKERS",
                "LONGEST WAIT");
    for (QueueStatus queue : queues) {
      Long waited = queue.oldestWaitingSeconds();
      List<Object> cells = new ArrayList<>(List.of(queue.queue()));
      cells.addAll(queue.jobs().values());
      cells.add(queue.workers().size());
      cells.add(waited == null ? "-" : Durations.format(Duration.ofSeconds(waited)));
      table.row(cells.toArray());
    }
    table.print(terminal());
    queues.forEach(this::explain);
  }

  private void explain(QueueStatus queue) {
    String name = queue.queue();
    if (queue.pausedAt() != null) {
      terminal()
          .line(
              name + ": paused since " + Words.time(queue.pausedAt()) + ", " + queue.pauseReason());
    } else if (queue.workers().isEmpty() && queue.oldestWaitingSeconds() != null) {
      terminal()
          .line(name + ": jobs are waiting and no worker is alive; start one with `waybill run`");
    }
    if (queue.schedule() != null) {
      terminal().line(name + ": " + ticks(queue.schedule()));
    }
    for (LiveWorker worker : queue.workers()) {
      if (worker.trouble() != null) {
        terminal()
            .line(name + ": worker " + worker.name() + " is not consuming: " + worker.trouble());
      }
    }
  }

  private static String ticks(Schedules.Status schedule) {
    Instant skip = schedule.lastSkipped();
    return "next tick %s, by %s in %s"
            .formatted(Words.time(schedule.nextTick()), schedule.cron(), schedule.zone())
        + (skip == null
            ? ""
            : "; skipped " + schedule.skipped() + ", the last at " + Words.time(skip));
  }
}
