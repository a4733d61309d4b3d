package io.waybill.cli;

import io.waybill.cli.output.Words;
import io.waybill.ledger.reports.Scope;
import io.waybill.ops.access.Reach;
import io.waybill.ops.inspect.ResultFile;
import io.waybill.ops.inspect.ResultLines;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Texts;
import io.waybill.table.Table;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.function.LongFunction;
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
      names = "--all",
      description = "The dead and cancelled jobs too. Each has its state and error.")
  boolean all;

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description =
          "Write a .csv, .tsv or .xlsx with a column for each field of the results, or a .jsonl.")
  @Nullable Path output;

  @Override
  public Integer call() {
    if (output != null && main().hosted) {
      throw new BadInput("-o would write a file on the server; use it with bin/waybill");
    } else if (output != null && batch && Table.isTable(output)) {
      throw new BadInput("--batch writes JSON Lines; give -o a name that ends in .jsonl");
    }
    ResultLines.Form form = ResultLines.Form.of(all, batch);
    Scope scope = operations().scope(queue, group);
    LongFunction<ResultLines> pages =
        after -> operations().jobs().results(Reach.ALL, scope, form, after);
    long pruned =
        output == null ? ResultLines.forEach(pages, terminal()::json) : write(output, form, pages);
    if (pruned > 0) {
      terminal().note("left out " + Words.jobs(pruned) + " whose results were pruned");
    }
    return Exit.FINE;
  }

  private static long write(Path file, ResultLines.Form form, LongFunction<ResultLines> pages) {
    try {
      return ResultFile.write(file, form, pages);
    } catch (IOException | UncheckedIOException e) {
      throw new BadInput("cannot write " + file + ": " + Texts.rootMessage(e));
    }
  }
}
