package io.waybill.karaf;

import io.waybill.cli.HostedCommands;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.karaf.shell.api.console.Command;
import org.apache.karaf.shell.api.console.Completer;
import org.apache.karaf.shell.api.console.Parser;
import org.apache.karaf.shell.api.console.Session;
import org.apache.karaf.shell.support.CommandException;
import org.jspecify.annotations.Nullable;

/** {@code waybill:NAME}, which is the command line's {@code waybill NAME}. */
final class ShellCommand implements Command {
  private final String name;
  private final String description;
  private final Supplier<Map<String, String>> settings;
  private final Set<Thread> running = ConcurrentHashMap.newKeySet();

  ShellCommand(String name, String description, Supplier<Map<String, String>> settings) {
    this.name = name;
    this.description = description;
    this.settings = settings;
  }

  @Override
  public @Nullable Object execute(Session session, List<Object> arguments)
      throws CommandException, ExecutionException, InterruptedException {
    List<String> words =
        Stream.concat(Stream.of(name), arguments.stream().map(String::valueOf)).toList();
    FutureTask<Integer> exitCode =
        new FutureTask<>(() -> HostedCommands.run(words, settings.get()));
    Thread thread = OwnThreads.of("shell", exitCode);
    running.add(thread);
    thread.start();
    try {
      if (exitCode.get() != 0) {
        throw new CommandException("exit code " + exitCode.get());
      }
      return null;
    } finally {
      exitCode.cancel(true);
      running.remove(thread);
    }
  }

  /** Ends whatever still waits, such as a {@code submit --wait}. */
  void interrupt() {
    running.forEach(Thread::interrupt);
  }

  @Override
  public String getScope() {
    return "waybill";
  }

  @Override
  public String getName() {
    return name;
  }

  @Override
  public String getDescription() {
    return description;
  }

  @Override
  public @Nullable Completer getCompleter(boolean scoped) {
    return null;
  }

  @Override
  public @Nullable Parser getParser() {
    return null;
  }
}
