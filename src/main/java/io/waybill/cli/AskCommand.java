package io.waybill.cli;

import io.waybill.app.Settings;
import io.waybill.app.Stop;
import io.waybill.ask.Ask;
import io.waybill.ask.Estimate;
import io.waybill.ask.Output;
import io.waybill.ask.Question;
import io.waybill.ask.Report;
import io.waybill.ask.RequestFields;
import io.waybill.ask.RunOptions;
import io.waybill.ask.Sheet;
import io.waybill.cli.local.Home;
import io.waybill.cli.local.PrivateServers;
import io.waybill.cli.local.StateFolder;
import io.waybill.cli.output.AskPrinter;
import io.waybill.ops.Spending;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Choices;
import io.waybill.runtime.text.Durations;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Stack;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "ask",
    description = {
      "Ask a model about every row of a table, and write it back with the answers.",
      "Set OPENAI_API_KEY or OPENAI_BASE_URL. Running it again pays only for what is missing."
    })
final class AskCommand extends Subcommand {
  @Parameters(paramLabel = "TABLE", description = "CSV, TSV, .xlsx or JSON Lines.")
  Path table = Path.of("");

  @Option(
      names = "--prompt",
      paramLabel = "FILE",
      required = true,
      description = "The prompt, which names columns as {{Column}}.")
  Path prompt = Path.of("");

  @Option(names = "--system", paramLabel = "FILE", description = "The system prompt.")
  @Nullable Path system;

  @Option(
      names = "--schema",
      paramLabel = "FILE",
      description = "A JSON Schema for the answer. Each of its fields becomes a column.")
  @Nullable Path schema;

  @Option(names = "--model", paramLabel = "NAME", description = "Default: OPENAI_MODEL.")
  @Nullable String model;

  @Option(
      names = "--api",
      paramLabel = "API",
      description = "chat, responses, embeddings, or messages for Anthropic's. Default: chat.")
  @Nullable String api;

  @Option(names = "--max-tokens", paramLabel = "N", description = "The most tokens in a reply.")
  @Nullable Integer maxTokens;

  @Option(names = "--temperature", paramLabel = "T", description = "Default: the server's.")
  @Nullable BigDecimal temperature;

  @Option(
      names = "--field",
      paramLabel = "NAME=VALUE",
      description = "Any other field of the request, as JSON or else as text. Can be repeated.")
  List<String> fields = new ArrayList<>();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "In the format of its name. Default: CSV on standard output.")
  @Nullable Path output;

  @Option(names = "--limit", paramLabel = "N", description = "Take only the first N rows.")
  long limit = Long.MAX_VALUE;

  @Option(
      names = "--sample",
      paramLabel = "N",
      description = "Take only N rows from all over the table, the same ones at each run.")
  @Nullable Long sample;

  @Option(names = "--estimate", description = "Give the calls, tokens and cost, and make no call.")
  boolean estimate;

  @Option(names = "--input-price", paramLabel = "P", description = "Of a million tokens.")
  @Nullable String inputPrice;

  @Option(names = "--output-price", paramLabel = "P", description = "Of a million tokens.")
  @Nullable String outputPrice;

  @Option(names = "--budget", paramLabel = "AMOUNT", description = "The most that this run spends.")
  @Nullable String budget;

  @Option(
      names = "--batch",
      paramLabel = "D",
      arity = "0..1",
      parameterConsumer = OptionalDuration.class,
      description = "Wait up to D (24h) for the Batch price. You can stop, and collect later.")
  @Nullable String batch;

  @Option(names = "--retry", description = "Ask the rows that failed before again.")
  boolean retry;

  @Option(
      names = "--concurrency",
      paramLabel = "N",
      description = "The most calls at once. Default: 256.")
  int concurrency = 256;

  @Mixin TableFlags flags = new TableFlags();

  /** Leaves a table's name that follows the option. */
  static final class OptionalDuration implements IParameterConsumer {
    @Override
    public void consumeParameters(Stack<String> arguments, ArgSpec option, CommandSpec command) {
      boolean given = !arguments.isEmpty() && arguments.peek().matches("\\d(\\w|\\.\\d)*+");
      option.setValue(given ? arguments.pop() : "24h");
    }
  }

  @Override
  public Integer call() throws Exception {
    if (limit < 1 || concurrency < 1 || (sample != null && sample < 1)) {
      throw new BadInput("--limit, --sample and --concurrency take a number above zero");
    } else if (sample != null && limit != Long.MAX_VALUE) {
      throw new BadInput("give --limit or --sample, but not both");
    } else if (json() && output == null && !estimate) {
      throw new BadInput("--json prints the totals, so it needs -o for the table");
    }
    quietenWorkerLog();
    // Never those of `waybill dev`, or a later run might not find the answers that are paid for.
    Settings settings = main().ownSettings();
    RequestFields requestFields = new RequestFields(maxTokens, temperature, fields);
    Question question =
        Question.read(prompt, system, schema, requestFields, settings, modelSettings());
    Duration longest = batch == null ? null : Durations.parse("--batch", batch);
    RunOptions options = new RunOptions(retry, budget(question), concurrency, longest, actor());
    Sheet sheet =
        new Sheet(flags.open(table, question.columns(), terminal()), question, limit, sample);
    List<Path> inputs = Stream.of(table, prompt, system, schema).filter(Objects::nonNull).toList();
    Output answers = new Output(question, sheet, output, terminal().out(), inputs);

    Stop stop = new Stop();
    StopSignals.onStop(stop::ask);
    try (PrivateServers servers = privateServers(settings);
        Ask ask =
            new Ask(
                servers == null ? settings : start(servers, settings), question, sheet, options)) {
      return estimate ? estimate(ask) : run(ask, answers, stop);
    } catch (RuntimeException e) {
      if (!stop.isAsked()) {
        throw e;
      }
      terminal()
          .note("stopped; the answers so far are kept, and the same command goes on from here");
      return Exit.INTERRUPTED;
    }
  }

  private int estimate(Ask ask) {
    Estimate found = ask.estimate(terminal()::note);
    print(found, () -> new AskPrinter(terminal()).print(found));
    return Exit.FINE;
  }

  private int run(Ask ask, Output answers, Stop stop) {
    AskPrinter printer = new AskPrinter(terminal());
    Report report = ask.run(answers, stop, printer);
    print(report, () -> printer.print(report, output));
    return report.isComplete() ? Exit.FINE : Exit.FAILED;
  }

  private Map<String, String> modelSettings() {
    Map<String, String> given = new HashMap<>();
    Optional.ofNullable(model).ifPresent(name -> given.put("model", name));
    Optional.ofNullable(api)
        .ifPresent(
            name ->
                given.put(
                    "api",
                    Choices.parse(
                        "--api", name, List.of("chat", "responses", "embeddings", "messages"))));
    if (inputPrice != null && outputPrice != null) {
      given.put("inputPrice", Spending.amount("--input-price", inputPrice).toPlainString());
      given.put("outputPrice", Spending.amount("--output-price", outputPrice).toPlainString());
    } else if (inputPrice != null || outputPrice != null) {
      throw new BadInput("give both --input-price and --output-price");
    }
    return given;
  }

  private @Nullable BigDecimal budget(Question question) {
    if (budget != null && !question.isPriced()) {
      throw new BadInput(
          "--budget needs the model's prices; give --input-price and --output-price");
    }
    return budget == null ? null : Spending.amount("--budget", budget);
  }

  /** With only one of the URLs set, the other is asked for. */
  private static @Nullable PrivateServers privateServers(Settings settings) throws IOException {
    return settings.namesServers()
        ? null
        : PrivateServers.lasting(Home.find(), StateFolder.resolve("ask"));
  }

  private Settings start(PrivateServers servers, Settings settings)
      throws IOException, InterruptedException {
    terminal().note("no server URLs are set, so starting a private RabbitMQ and PostgreSQL");
    Settings started = settings.with(servers.start());
    terminal()
        .note(
            "answers are kept in "
                + servers.data()
                + "; to delete them: "
                + servers.command("down"));
    return started;
  }
}
