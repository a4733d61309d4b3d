package io.waybill.cli.output;

import io.waybill.ask.Estimate;
import io.waybill.ask.Report;
import io.waybill.ask.Watcher;
import io.waybill.ledger.batches.BatchReports.Batch;
import io.waybill.ledger.reports.QueueStats.Tally;
import io.waybill.runtime.text.Texts;
import java.math.BigDecimal;
import java.math.MathContext;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What {@code ask} tells a person. All but an estimate goes to standard error. */
public final class AskPrinter implements Watcher {
  private final Terminal terminal;
  private final Set<String> named = new HashSet<>();
  private String inBatches = "";
  private @Nullable ProgressBar bar;

  public AskPrinter(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public void note(String text) {
    terminal.note(text);
  }

  @Override
  public void batches(List<Batch> batches) {
    List<Batch> sent =
        batches.stream()
            .filter(batch -> batch.id() != null && !batch.status().equals("ended"))
            .toList();
    for (Batch batch : sent) {
      if (named.isEmpty()) {
        note("you can stop this with Ctrl-C, and the same command collects the answers later");
      }
      if (named.add(batch.id() + " " + batch.status())) {
        note(
            "the batch %s: %s, deadline %s"
                .formatted(batch.id(), batch.progress(), Words.time(batch.deadline())));
      }
    }
    inBatches =
        sent.isEmpty()
            ? ""
            : "; %d of %d answered in %s"
                .formatted(
                    sent.stream().mapToLong(Batch::answered).sum(),
                    sent.stream().mapToLong(Batch::requests).sum(),
                    sent.size() == 1 ? sent.get(0).id() : sent.size() + " batches");
  }

  @Override
  public void progress(
      Tally tally, @Nullable String obstacle, Supplier<Optional<BigDecimal>> cost) {
    if (bar == null) {
      bar = new ProgressBar(terminal, cost);
    }
    bar.show(tally, obstacle, inBatches);
  }

  public void print(Estimate estimate) {
    TextTable table =
        new TextTable().row("rows", estimate.rows()).row("already answered", estimate.answered());
    if (estimate.empty() > 0) {
      table.row("empty", estimate.empty());
    }
    if (estimate.failed() > 0) {
      table.row("failed before", estimate.failed() + ", which --retry would ask again");
    }
    if (estimate.batched() > 0) {
      table.row("sent in batches", estimate.batched());
    }
    BigDecimal cost = estimate.cost();
    table
        .row("calls", estimate.calls())
        .row("tokens", "about " + tokens(estimate.inputTokens(), estimate.outputTokens()))
        .row(
            "cost",
            cost == null
                ? "unknown; give --input-price and --output-price"
                : "about " + ModelWords.cost(cost.round(new MathContext(3))))
        .row(
            "based on",
            estimate.measured() == 0
                ? "a guess; a trial with --sample 20 gives real usage"
                : "the real usage of " + rows(estimate.measured()))
        .print(terminal);
  }

  public void print(Report report, @Nullable Path output) {
    Report.Rows rows = report.rows();
    Map<String, Long> counts = new LinkedHashMap<>();
    counts.put("answered now", rows.answered() - rows.reused());
    counts.put("answered before", rows.reused());
    counts.put("empty", rows.empty());
    counts.put("failed", rows.failed());
    counts.put("not asked", rows.unasked());
    note(
        rows(rows.all())
            + (output == null ? "" : " in " + output)
            + (rows.all() == 0 ? "" : ": " + Words.counts(counts)));

    Report.Spent spent = report.spent();
    BigDecimal saved = spent.savedByBatches();
    note(
        spent.calls() == 0
            ? "this run made no call"
            : "this run: "
                + ModelWords.calls(spent.calls())
                + ", tokens "
                + tokens(spent.inputTokens(), spent.outputTokens())
                + (spent.cost() == null ? "" : ", cost " + ModelWords.cost(spent.cost()))
                + (saved == null || saved.signum() == 0
                    ? ""
                    : "; batches saved " + ModelWords.cost(saved))
                + (spent.unknown() == 0
                    ? ""
                    : "; the usage of " + ModelWords.calls(spent.unknown()) + " is unknown"));
    rows.causes()
        .forEach(
            cause ->
                note("  " + rows(cause.rows()) + ": " + Words.shortened(cause.example(), 240)));
    if (rows.failed() > 0) {
      note("the column of errors has each row's cause; add --retry to ask the failed rows again");
    }
    if (rows.unasked() > 0) {
      note("the same command asks the rest");
    }
  }

  private static String rows(long count) {
    return Texts.count(count, "row");
  }

  private static String tokens(long input, long output) {
    return input + " in and " + output + " out";
  }
}
