package io.waybill.cli;

import io.waybill.cli.output.ResultFile;
import io.waybill.cli.output.Words;
import io.waybill.ledger.reports.Scope;
import io.waybill.ops.inspect.ResultLines;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import io.waybill.table.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "results",
    description = "Write an {\"id\", \"result\"} line per done job, in the order submitted.")
final class ResultsCommand extends QueueSubcommand {
  @Option(
      names = "--group",
      paramLabel = "NAME",
      description = "Only that group's jobs, with their ids as they were submitted.")
  @Nullable String group;

  @Option(
      names = "--batch",
      description = "Write OpenAI's Batch output format, with a line for each dead job too.")
  boolean batch;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description =
          "Write a .csv, .tsv or .xlsx with a column for each field of the results, or a .jsonl.")
  @Nullable Path output;

  @Override
  public Integer call() {
    if (output == null) {
      read(terminal()::json);
      return Exit.FINE;
    }
    if (main().hosted) {
      throw new BadInput("-o would write a file on the server; use it with bin/waybill");
    }
    if (batch && Table.isTable(output)) {
      throw new BadInput("--batch writes JSON Lines; give -o a name that ends in .jsonl");
    }
    try (ResultFile file = new ResultFile(output)) {
      read(file::add);
      file.commit();
    } catch (IOException | UncheckedIOException e) {
      throw new BadInput(
          "cannot write " + Texts.oneLine(output.toString()) + ": " + Texts.rootMessage(e));
    }
    return Exit.FINE;
  }

  private void read(Consumer<Object> eachLine) {
    Scope scope = operations().scope(queue, group);
    long pruned = 0;
    for (Long next = 0L; next != null; ) {
      ResultLines page = operations().results(scope, batch, next);
      page.lines().forEach(eachLine);
      pruned += page.pruned();
      next = page.next();
    }
    if (pruned > 0) {
      terminal().note("left out " + Words.jobs(pruned) + " whose results were pruned");
    }
  }
}
