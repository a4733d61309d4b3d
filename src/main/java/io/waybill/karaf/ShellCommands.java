package io.waybill.karaf;

import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.karaf.shell.api.console.SessionFactory;
import org.osgi.framework.BundleContext;
import org.osgi.framework.ServiceReference;
import org.osgi.util.tracker.ServiceTracker;

/** Offers the {@code waybill:} commands for as long as Karaf has a shell. */
final class ShellCommands extends ServiceTracker<SessionFactory, SessionFactory> {
  private final List<ShellCommand> commands;

  ShellCommands(BundleContext bundle, Supplier<Map<String, String>> settings) {
    super(bundle, SessionFactory.class, null);
    commands =
        List.of(
            new ShellCommand("status", "Count each queue's jobs by state.", settings),
            new ShellCommand("groups", "Show the progress of groups.", settings),
            new ShellCommand("usage", "Total the model calls and their cost.", settings),
            new ShellCommand("budget", "Cap what a tenant or a group may spend.", settings),
            new ShellCommand("signals", "List the signals that jobs wait for.", settings),
            new ShellCommand("signal", "Send a job a signal.", settings),
            new ShellCommand("list", "List a queue's jobs.", settings),
            new ShellCommand("show", "Show one job and its timeline.", settings),
            new ShellCommand("results", "Print the results of a queue's jobs.", settings),
            new ShellCommand("submit", "Store jobs, and publish them.", settings),
            new ShellCommand("replay", "Run dead or cancelled jobs again.", settings),
            new ShellCommand("cancel", "Cancel jobs that are not done.", settings),
            new ShellCommand("erase", "Delete the content of jobs.", settings),
            new ShellCommand("queue", "Delete a queue.", settings),
            new ShellCommand("pause", "Stop starting a queue's jobs.", settings),
            new ShellCommand("resume", "Start a paused queue's jobs again.", settings));
  }

  @Override
  public SessionFactory addingService(ServiceReference<SessionFactory> reference) {
    SessionFactory shell = super.addingService(reference);
    commands.forEach(shell.getRegistry()::register);
    return shell;
  }

  @Override
  public void removedService(ServiceReference<SessionFactory> reference, SessionFactory shell) {
    commands.forEach(shell.getRegistry()::unregister);
    commands.forEach(ShellCommand::interrupt);
    super.removedService(reference, shell);
  }
}
