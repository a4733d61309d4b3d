package io.waybill.cli;

import io.waybill.cli.output.Terminal;
import java.util.List;
import java.util.Map;

/** The commands, for another program's shell: the same options, job files and output. */
public final class HostedCommands {
  private HostedCommands() {}

  /** Runs one on the standard streams, which it leaves open, and returns its exit code. */
  public static int run(List<String> arguments, Map<String, String> settings) {
    Main main = new Main(new Terminal(System.in, System.out, System.err, false), settings);
    main.hosted = true;
    return main.run(arguments.toArray(String[]::new));
  }
}
