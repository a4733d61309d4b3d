package io.waybill.cli;

import io.waybill.app.Client;
import io.waybill.cli.output.ProgressBar;
import io.waybill.cli.output.TextTable;
import io.waybill.cli.output.Words;
import io.waybill.job.JobState;
import io.waybill.job.Priority;
import io.waybill.job.submit.Due;
import io.waybill.job.submit.Membership;
import io.waybill.ledger.reports.QueueStats;
import io.waybill.ops.Operations;
import io.waybill.ops.access.Reach;
import io.waybill.ops.submit.JobFiles;
import io.waybill.ops.submit.JobMaker;
import io.waybill.ops.submit.Submitted;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "submit",
    description = {
      "Store jobs, and publish them to their queue.",
      "All of them are stored, or none. Running it again adds only what is new."
    })
final class SubmitCommand extends QueueSubcommand {
  @Parameters(
      index = "1..*",
      paramLabel = "FILE",
      description =
          "JSON Lines, one JSON value or an array; or a .csv, .tsv or .xlsx, a job per row. Default, and -: standard input.")
  List<String> files = new ArrayList<>();

  @Option(names = "--wait", description = "Wait until the jobs finish; exit 1 if any is dead.")
  boolean await;

  @Option(
      names = "--at",
      paramLabel = "T",
      description =
          "When they are due: a time such as 2030-01-31T09:00:00Z, or a delay such as 10m.")
  @Nullable String at;

  @Option(
      names = "--ttl",
      paramLabel = "D",
      description = "A job is dead if it has not started this long after it is due.")
  @Nullable String ttl;

  @Option(
      names = "--id-field",
      paramLabel = "F",
      description =
          "The field with the job's id. Default: id, else custom_id, else the id is derived from the content.")
  @Nullable String idField;

  @Option(
      names = "--files",
      description = "Make each file one job, {\"name\", \"text\"}, also those in a folder.")
  boolean whole;

  @Option(
      names = "--group",
      paramLabel = "NAME",
      description = "Put the jobs in this group, with the ids NAME/ID.")
  @Nullable String group;

  @Option(
      names = "--then",
      paramLabel = "QUEUE",
      description = "Submit one job there when the group has no unfinished job.")
  @Nullable String then;

  @Option(
      names = "--tenant",
      paramLabel = "T",
      description = "Whose jobs they are. Tenants take turns.")
  @Nullable String tenant;

  @Option(
      names = "--tenant-field",
      paramLabel = "F",
      description = "The field with each job's tenant.")
  @Nullable String tenantField;

  @Option(
      names = "--priority",
      paramLabel = "P",
      description = "normal, or high to go ahead of normal jobs.")
  @Nullable String priority;

  @Mixin TableFlags tableFlags = new TableFlags();

  @Override
  public Integer call() {
    if (tenant != null && tenantField != null) {
      throw new BadInput("give --tenant or --tenant-field, but not both");
    }
    Due due = at == null ? null : Due.parse("--at", at.strip());
    Duration life = ttl == null ? null : Durations.parsePositive("--ttl", ttl);
    Membership membership =
        Membership.of(group, then, tenant, Priority.parse("--priority", priority));
    try (Client client = Client.withRelay(settings())) {
      Operations operations = client.operations();
      JobMaker maker =
          new JobMaker(operations.queue(queue).format(), idField, due, life)
              .tied(membership)
              .tenantFrom(tenantField);
      Submitted submitted = submit(operations, maker, membership);
      if (!json()) {
        describe(submitted);
      }
      if (submitted.stored() + submitted.known() == 0) {
        terminal().note("the input holds no jobs");
      }
      int code = exitFor(submitted.dispatched());
      if (await) {
        terminal().flush();
        ProgressBar bar =
            new ProgressBar(
                terminal(),
                () ->
                    Optional.ofNullable(group)
                        .map(name -> operations.groups().named(Reach.ALL, queue, name).cost()));
        submitted = submitted.with(operations.await(submitted.set(), bar::show));
        code = finish(submitted.dispatched().tally());
      }
      if (json()) {
        terminal().json(submitted);
      }
      return code;
    }
  }

  private Submitted submit(Operations operations, JobMaker maker, Membership membership) {
    try (JobFiles jobs =
        new JobFiles(files.isEmpty() ? List.of("-") : files, terminal().in(), whole, maker)
            .openingTables((file, named) -> tableFlags.open(file, named, terminal()))) {
      return operations.submit(queue, membership, jobs, actor(), this::showProgress);
    } catch (BadInput e) {
      throw new BadInput(e.getMessage() + ". Nothing was stored");
    }
  }

  private void describe(Submitted submitted) {
    TextTable table = new TextTable();
    if (submitted.id() != null) {
      table.row("id", submitted.id());
    }
    table.row("stored", submitted.stored() + " new, " + submitted.known() + " already known");
    String publishes = Words.counts(submitted.dispatched().publishes());
    if (!publishes.isEmpty()) {
      table.row("published", publishes);
    }
    if (!await && submitted.dispatched().tally().total() > 0) {
      table.row("now", Words.counts(submitted.dispatched().tally().jobs()));
    }
    table.print(terminal());
  }

  private int finish(QueueStats.Tally tally) {
    if (!json() && tally.total() > 0) {
      terminal().line("finished: " + Words.counts(tally.jobs()));
    }
    long dead = tally.count(JobState.DEAD);
    if (dead == 0) {
      return Exit.FINE;
    }
    terminal()
        .note(
            Words.jobs(dead)
                + " ended dead; see why with `waybill list "
                + queue
                + (group == null ? "" : " --group " + Words.quoted(group))
                + " --state dead`");
    return Exit.FAILED;
  }
}
