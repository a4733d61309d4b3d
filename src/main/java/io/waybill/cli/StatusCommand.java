package io.waybill.cli;

import io.waybill.cli.output.ModelWords;
import io.waybill.cli.output.TenantPrinter;
import io.waybill.cli.output.TextTable;
import io.waybill.cli.output.Words;
import io.waybill.ledger.batches.BatchReports.Batch;
import io.waybill.ledger.calls.CallReports.PausedModel;
import io.waybill.ledger.queues.Schedules;
import io.waybill.ledger.reports.QueueStats.Disagreement;
import io.waybill.ledger.reports.QueueStats.QueueStatus;
import io.waybill.ops.access.Reach;
import io.waybill.ops.inspect.Obstacle;
import io.waybill.ops.inspect.TenantDetail;
import io.waybill.runtime.text.Durations;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "status", description = "Count each queue's jobs by state, and its live workers.")
final class StatusCommand extends Subcommand {
  record Status(
      List<QueueStatus> queues,
      List<Obstacle> obstacles,
      List<PausedModel> pausedModels,
      List<Batch> batches) {}

  @Option(
      names = "--tenant",
      paramLabel = "T",
      description = "Only that tenant's jobs, with its caps, its budget and its spend by day.")
  @Nullable String tenant;

  @Override
  public Integer call() {
    if (tenant != null) {
      TenantDetail detail = operations().overview().tenant(Reach.ALL, tenant);
      print(detail, () -> TenantPrinter.print(detail, terminal()));
      return Exit.FINE;
    }
    List<QueueStatus> queues = operations().status();
    List<Obstacle> obstacles = operations().obstacles(queues);
    List<Batch> batches = operations().batches();
    List<PausedModel> paused = operations().pausedModels();
    print(
        new Status(queues, obstacles, paused, batches),
        () -> {
          describe(queues);
          batches.forEach(batch -> terminal().line(batch.queue() + ": " + ModelWords.batch(batch)));
          obstacles.forEach(obstacle -> terminal().line(Words.obstacle(obstacle)));
          paused.forEach(model -> terminal().line(ModelWords.paused(model)));
        });
    return Exit.FINE;
  }

  private void describe(List<QueueStatus> queues) {
    if (queues.isEmpty()) {
      terminal()
          .line(
              "No queues yet. A queue becomes known when a route or a function first runs for it.");
      return;
    }
    TextTable table =
        new TextTable()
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
    for (QueueStatus queue : queues) {
      if (queue.schedule() != null) {
        terminal().line(queue.queue() + ": " + ticks(queue.schedule()));
      }
      if (queue.disagreement() != null) {
        terminal().line(queue.queue() + ": " + differences(queue.disagreement()));
      }
    }
  }

  private static String differences(Disagreement workers) {
    return "its workers disagree on "
        + String.join(", ", workers.options())
        + (workers.follows() == null
            ? ""
            : "; it follows " + workers.follows() + ", which started last");
  }

  private static String ticks(Schedules.Status schedule) {
    Instant skip = schedule.lastSkipped();
    Schedules.Run last = schedule.lastRun();
    return "next tick %s, by %s in %s"
            .formatted(Words.time(schedule.nextTick()), schedule.cron(), schedule.zone())
        + (last == null ? "" : "; last run " + last.id() + " is " + last.state())
        + (skip == null
            ? ""
            : "; skipped " + schedule.skipped() + ", the last at " + Words.time(skip));
  }
}
