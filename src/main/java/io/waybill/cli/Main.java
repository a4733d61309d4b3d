package io.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.waybill.app.Settings;
import io.waybill.cli.local.RunningDev;
import io.waybill.cli.output.Terminal;
import io.waybill.trace.Export;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code waybill} command. */
@Command(
    name = "waybill",
    description =
        "Runs jobs from RabbitMQ through Camel routes, and keeps their record in PostgreSQL.",
    synopsisSubcommandLabel = "COMMAND",
    footer = {
      "",
      "Set WAYBILL_AMQP_URL and WAYBILL_DB_URL, or try `waybill demo` or `waybill dev`, which need neither.",
      "Exit codes: 0 fine; 1 a job or a service failed; 2 bad usage or input, nothing stored;",
      "3 stored and due, but not yet queued."
    })
public final class Main {
  private static final int HELP_WIDTH = 100;
  private static final String CONFIG = "--config";
  private static final List<Class<? extends Subcommand>> COMMANDS =
      List.of(
          DemoCommand.class,
          AskCommand.class,
          InitCommand.class,
          DevCommand.class,
          RunCommand.class,
          SubmitCommand.class,
          StatusCommand.class,
          GroupsCommand.class,
          ListCommand.class,
          ShowCommand.class,
          ResultsCommand.class,
          UsageCommand.class,
          BudgetCommand.class,
          SignalsCommand.class,
          SignalCommand.class,
          ReplayCommand.class,
          CancelCommand.class,
          PauseCommand.class,
          ResumeCommand.class,
          PruneCommand.class,
          EraseCommand.class,
          QueueCommand.class,
          ConsoleCommand.class,
          TokenCommand.class,
          CheckCommand.class,
          MigrateCommand.class,
          CompletionCommand.class);

  @Option(
      names = CONFIG,
      paramLabel = "FILE",
      scope = ScopeType.INHERIT,
      order = 101,
      description = "The settings file. Default: config/application.properties, if it exists.")
  @Nullable Path config;

  @Option(names = "--json", scope = ScopeType.INHERIT, order = 100, description = "Print JSON.")
  boolean json;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      order = 102,
      description = "Print this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      order = 103,
      description = "Print the version.")
  boolean version;

  final Terminal terminal;

  /** In another program's shell, whose user may have no right to that machine's files. */
  boolean hosted;

  private final Map<String, String> overrides;

  /** {@code overrides} win over the settings file and the environment. */
  Main(Terminal terminal, Map<String, String> overrides) {
    this.terminal = terminal;
    this.overrides = overrides;
  }

  public static void main(String[] arguments) {
    // Logs, and what users' routes print, are UTF-8 in any locale too.
    System.setOut(new PrintStream(new FileOutputStream(FileDescriptor.out), true, UTF_8));
    System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
    if (Runtime.version().feature() >= 24) {
      // Otherwise Java prints four warnings about the HTTP server's use of Unsafe.
      System.getProperties().putIfAbsent("io.netty.noUnsafe", "true");
    }
    Terminal terminal =
        new Terminal(System.in, new FileOutputStream(FileDescriptor.out), System.err, isWatched());
    int code = new Main(terminal, Map.of()).run(arguments);
    settleClassList(code);
    System.exit(code);
  }

  /**
   * {@code bin/waybill} may have the JVM list its classes in {@code NAME.PID}, and archives those
   * of {@code NAME}. A command that failed has not loaded what it usually needs.
   */
  private static void settleClassList(int code) {
    String draft = System.getProperty("io.waybill.class-list");
    if (draft != null) {
      File list = new File(draft);
      if (code != Exit.FINE || !list.renameTo(new File(draft.replaceFirst("\\.\\d+$", "")))) {
        var unused = list.delete();
      }
    }
  }

  /** Java cannot ask about standard error alone, so {@code bin/waybill} tells it. */
  @SuppressWarnings("SystemConsoleNull") // Only Java 22 to 24 give a console for a pipe.
  private static boolean isWatched() {
    String told = System.getProperty("waybill.terminal");
    return told == null ? System.console() != null : Boolean.parseBoolean(told);
  }

  int run(String... arguments) {
    try {
      int code = execute(arguments);
      terminal.flush();
      return code;
    } catch (ParameterException e) {
      String command = e.getCommandLine().getCommandSpec().qualifiedName();
      List<String> near =
          e instanceof UnmatchedArgumentException typo ? typo.getSuggestions() : List.of();
      terminal.note(
          e.getMessage()
              + (near.isEmpty() ? "; see `" : "; did you mean " + near.get(0) + "? See `")
              + command
              + " --help`");
      return Exit.BAD_INPUT;
    } catch (Exception e) {
      return ErrorReport.report(e, terminal);
    }
  }

  /** With no server of the user's own, those of a running {@code waybill dev}. */
  Settings settings() {
    Settings own = ownSettings();
    return dev(own).map(dev -> own.with(dev.settings())).orElse(own);
  }

  Optional<RunningDev> dev(Settings own) {
    return hosted || own.namesServers() ? Optional.empty() : RunningDev.find();
  }

  Settings ownSettings() {
    return Settings.load(config).with(overrides).checked();
  }

  private int execute(String... arguments) throws Exception {
    List<CommandLine> parsed = parser(arguments).parseArgs(arguments).asCommandLineList();
    CommandLine last = parsed.get(parsed.size() - 1);
    if (version) {
      String number = Main.class.getPackage().getImplementationVersion();
      terminal.line("waybill " + Objects.requireNonNullElse(number, "(not packaged)"));
      return Exit.FINE;
    } else if (!help && last.getCommand() instanceof Subcommand command) {
      return call(command);
    }
    String usage = last.getUsageMessage(CommandLine.Help.Ansi.OFF);
    if (!help) {
      terminal.err().print(usage);
      return Exit.BAD_INPUT;
    }
    usage.lines().forEach(terminal::line);
    return Exit.FINE;
  }

  @SuppressWarnings("try")
  private int call(Subcommand command) throws Exception {
    boolean submits = command instanceof SubmitCommand || command instanceof AskCommand;
    boolean serves =
        command instanceof RunCommand
            || command instanceof DevCommand
            || command instanceof ConsoleCommand
            || command instanceof DemoCommand;
    boolean traces = !hosted && (submits || serves);
    try (Export unused = !traces ? null : submits ? Export.openToSubmit() : Export.open();
        command) {
      return command.call();
    }
  }

  CommandLine parser(String... arguments) {
    CommandLine parser = new CommandLine(this);
    // Reading every command's options would take longer than most commands do.
    String name = commandName(arguments);
    List<Class<? extends Subcommand>> named =
        COMMANDS.stream()
            .filter(type -> type.getAnnotation(Command.class).name().equals(name))
            .toList();
    (named.isEmpty() ? COMMANDS : named).forEach(parser::addSubcommand);
    parser
        .getSubcommands()
        .values()
        .forEach(
            each -> each.getCommandSpec().usageMessage().sortOptions(false).sortSynopsis(false));
    // An id may start with @, or hold anything else.
    return parser.setExpandAtFiles(false).setUsageHelpWidth(HELP_WIDTH);
  }

  /** The first argument that is neither an option nor the settings file; empty if there is none. */
  private static String commandName(String... arguments) {
    int at = 0;
    while (at < arguments.length && arguments[at].startsWith("-")) {
      at += arguments[at].equals(CONFIG) ? 2 : 1;
    }
    return at < arguments.length ? arguments[at] : "";
  }
}
