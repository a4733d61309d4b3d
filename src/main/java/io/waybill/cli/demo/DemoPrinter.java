package io.waybill.cli.demo;

import io.waybill.cli.local.Home;
import io.waybill.cli.output.JobPrinter;
import io.waybill.cli.output.Terminal;
import io.waybill.cli.output.TextTable;
import io.waybill.cli.output.Words;
import io.waybill.ops.inspect.JobDetail;
import io.waybill.runtime.text.Texts;

/** The demo's report, for people. */
public record DemoPrinter(Terminal terminal, Home home) {
  private static final int WIDTH = 76;
  private static final int SHOWN_IN_TOUR = 3;

  public void print(Demo.Report report) {
    Demo.FanIn fanIn = report.fanIn();
    int all = report.documents().size();
    int shown = fanIn == null ? all : Math.min(all, SHOWN_IN_TOUR);
    terminal.line("One job for each file picked its key sentences, with no model.");
    for (Demo.Document document : report.documents().subList(0, shown)) {
      section(document.name(), text(document));
    }
    if (shown < all) {
      terminal.line("");
      terminal.line("(" + Texts.count(all - shown, "more file") + " left out)");
    }
    if (fanIn != null) {
      section(
          "A job with children",
          "One job was given %s. It made a child job for each, was parked until they were done, and went on to combine their summaries:"
              .formatted(fanIn.digest().name()));
      terminal.line("");
      indented(text(fanIn.digest()));
    }
    Demo.Duplicate duplicate = report.duplicate();
    if (duplicate != null) {
      section(
          "A duplicate",
          "The message for %s was published a second time, and was not run again. Acks sent: %s. Attempts: %s."
              .formatted(duplicate.name(), duplicate.acksSent(), duplicate.attempts()));
    }
    JobDetail bad = report.badJob();
    if (bad != null) {
      section(
          "A bad job", "It has no text, so it ended " + bad.summary().state() + ". To inspect it:");
      terminal.line("");
      terminal.line(
          "$ " + home.command("waybill") + " show " + bad.queue() + " " + bad.summary().id());
      JobPrinter.print(bad, terminal);
    }
    Demo.Tally tally = report.tally();
    terminal.line("");
    terminal.line("What each step counted");
    new TextTable()
        .row("  stored", tally.stored(), "the ledger committed the job")
        .row(
            "  confirmed",
            tally.confirmed(),
            "the broker took its message"
                + (fanIn == null ? "" : "; the parent had a second, after its wait"))
        .row("  done", tally.done(), "the ledger committed the result")
        .row(
            "  acks sent",
            tally.acksSent(),
            "only after that commit" + (duplicate == null ? "" : "; one is the duplicate's"))
        .row("  nacks sent", tally.nacksSent(), "only after a failure or a wait was committed")
        .row("  dead", tally.dead(), "kept in the ledger, to inspect and replay")
        .print(terminal);
  }

  private void section(String title, String text) {
    terminal.line("");
    terminal.line(title);
    indented(text);
  }

  private static String text(Demo.Document document) {
    return document.summary() == null ? "Dead: " + document.error() : document.summary();
  }

  private void indented(String text) {
    Words.wrapped(text, WIDTH).forEach(line -> terminal.line("  " + line));
  }
}
