package io.waybill.cli;

import io.waybill.cli.output.TextTable;
import io.waybill.cli.output.Words;
import io.waybill.job.JobState;
import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Listings.JobSummary;
import io.waybill.ledger.reports.Listings.Page;
import io.waybill.ledger.reports.Scope;
import io.waybill.ops.access.Reach;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Choices;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "list", description = "List a queue's jobs, in the order submitted.")
final class ListCommand extends QueueSubcommand {
  private static final int ERROR_WIDTH = 100;

  @Option(
      names = "--state",
      paramLabel = "S",
      description = "Only jobs that are pending, queued, running, parked, done, dead or cancelled.")
  @Nullable String state;

  @Option(names = "--group", paramLabel = "NAME", description = "Only that group's jobs.")
  @Nullable String group;

  @Option(names = "--tenant", paramLabel = "T", description = "Only that tenant's jobs.")
  @Nullable String tenant;

  @Option(
      names = "--parent",
      paramLabel = "QUEUE/ID",
      description = "Only that job's latest children.")
  @Nullable String parent;

  @Option(names = "--limit", paramLabel = "N", description = "At most this many. Default: all.")
  long limit = Long.MAX_VALUE;

  @Mixin Cursor cursor = new Cursor();

  @Override
  public Integer call() {
    JobState wanted =
        state == null ? null : Choices.parse("--state", state, List.of(JobState.values()));
    if (limit < 1) {
      throw new BadInput("--limit must be at least 1");
    }
    Scope scope = operations().scope(queue, group, tenant);
    Long next = cursor.after;
    long listed = 0;
    while (next != null && listed < limit) {
      int size = (int) Math.min(Listings.MAX_PAGE, limit - listed);
      Page<JobSummary> page =
          parent == null
              ? operations()
                  .jobs()
                  .list(Reach.ALL, scope, wanted, Listings.Order.OLDEST, next, size)
              : operations().jobs().listChildren(Reach.ALL, scope, parent, wanted, next, size);
      printPage(page.items(), listed == 0);
      listed += page.items().size();
      next = page.next();
    }
    Cursor.noteNext(terminal(), next);
    if (next == null && listed == 0 && !json()) {
      terminal()
          .note(
              (group == null ? queue : group)
                  + " has no "
                  + (wanted == null ? "" : wanted + " ")
                  + "jobs");
    }
    return Exit.FINE;
  }

  private void printPage(List<JobSummary> jobs, boolean first) {
    if (json()) {
      jobs.forEach(terminal()::json);
      return;
    }
    TextTable table = new TextTable();
    if (first && !jobs.isEmpty()) {
      table.row("ID", "STATE", "ATTEMPTS", "SUBMITTED", "NOTE");
    }
    jobs.forEach(
        job ->
            table.row(
                job.id(),
                job.state(),
                job.attemptsBegun(),
                Words.time(job.createdAt()),
                note(job)));
    table.print(terminal());
  }

  private static String note(JobSummary job) {
    if (job.prunedAt() != null) {
      return "pruned";
    }
    String error = Words.shortened(Objects.requireNonNullElse(job.error(), ""), ERROR_WIDTH);
    boolean later =
        (job.state() == JobState.PENDING || job.state() == JobState.PARKED)
            && job.dueAt() != null
            && job.dueAt().isAfter(Instant.now());
    return later ? "due " + Words.time(job.dueAt()) + "  " + error : error;
  }
}
