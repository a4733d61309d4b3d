package io.waybill.cli;

import io.waybill.cli.output.TextTable;
import io.waybill.cli.output.Words;
import io.waybill.ledger.tokens.Tokens.Token;
import io.waybill.ops.access.Access;
import io.waybill.ops.access.Right;
import io.waybill.runtime.text.BadInput;
import io.waybill.runtime.text.Choices;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "token",
    description = "Create, list and revoke the HTTP API's tokens.",
    synopsisSubcommandLabel = "COMMAND",
    subcommands = {
      TokenCommand.Create.class,
      TokenCommand.ListAll.class,
      TokenCommand.Revoke.class
    })
final class TokenCommand extends Subcommand {
  @Override
  public Integer call() {
    throw new BadInput("say create, list or revoke; see `waybill token --help`");
  }

  @Command(name = "create", description = "Print a new token, once. Only its hash is stored.")
  static final class Create extends Subcommand {
    @Parameters(index = "0", paramLabel = "NAME", description = "Its name in jobs' timelines.")
    String name = "";

    @Option(
        names = "--queue",
        required = true,
        arity = "1..*",
        split = ",",
        paramLabel = "QUEUE",
        description = "The queues that it reaches, or '*' for all.")
    List<String> queues = new ArrayList<>();

    @Option(
        names = "--rights",
        required = true,
        split = ",",
        paramLabel = "RIGHT",
        description =
            "Any of submit, read, signal, operate (replay, cancel, erase, pause, resume) and work (run functions).")
    List<String> rights = new ArrayList<>();

    @Option(
        names = "--model",
        arity = "1..*",
        split = ",",
        paramLabel = "NAME",
        description =
            "With work: the models that its functions may call, or '*'. Default: default.")
    List<String> models = new ArrayList<>();

    @Option(
        names = "--tenant",
        paramLabel = "T",
        description = "It submits as T, and sees and changes only T's jobs.")
    @Nullable String tenant;

    @Override
    public Integer call() {
      List<Right> granted =
          rights.stream()
              .map(word -> Choices.parse("--rights", word.strip(), List.of(Right.values())))
              .toList();
      Access.Issued issued =
          operations().access().create(name, queues, granted, models, tenant, actor());
      print(
          issued,
          () -> {
            terminal().line(issued.token());
            terminal().note("keep this token now; it cannot be shown again");
          });
      return Exit.FINE;
    }
  }

  @Command(name = "list", description = "List the tokens, and who is signed in to the console.")
  static final class ListAll extends Subcommand {
    @Override
    public Integer call() {
      List<Token> tokens = operations().access().list();
      print(Map.of("tokens", tokens), () -> describe(tokens));
      return Exit.FINE;
    }

    private void describe(List<Token> tokens) {
      if (tokens.isEmpty()) {
        terminal().line("No tokens yet. `waybill token create` makes one.");
        return;
      }
      TextTable table =
          new TextTable()
              .row("NAME", "QUEUES", "RIGHTS", "MODELS", "TENANT", "CREATED", "BY", "ENDS");
      for (Token token : tokens) {
        table.row(
            token.name(),
            String.join(",", token.queues()),
            String.join(",", token.rights()),
            token.models().isEmpty() ? "-" : String.join(",", token.models()),
            Objects.toString(token.tenant(), "-"),
            Words.time(token.createdAt()),
            token.createdBy(),
            end(token));
      }
      table.print(terminal());
    }

    private static String end(Token token) {
      if (token.revokedAt() != null) {
        return "revoked " + Words.time(token.revokedAt());
      }
      return token.expiresAt() == null ? "-" : Words.time(token.expiresAt());
    }
  }

  @Command(name = "revoke", description = "End a token at once, on every worker.")
  static final class Revoke extends Subcommand {
    @Parameters(index = "0", paramLabel = "NAME", description = "The token's name.")
    String name = "";

    @Option(
        names = "--cancel-jobs",
        description = "Also cancel the unfinished jobs that were submitted under this name.")
    boolean cancelJobs;

    @Override
    public Integer call() {
      Access.Revoked revoked = operations().access().revoke(name, cancelJobs, actor());
      print(
          revoked,
          () ->
              terminal()
                  .line(
                      name
                          + (revoked.changed() ? " is revoked" : " was already revoked")
                          + (cancelJobs ? "; cancelled " + Words.jobs(revoked.cancelled()) : "")));
      return Exit.FINE;
    }
  }
}
