package io.waybill.cli.local;

import java.nio.file.Path;
import java.util.Optional;

/** Where commands keep what this user has on this machine. */
public final class StateFolder {
  private StateFolder() {}

  public static Path resolve(String name) {
    Path home = variable("HOME").orElse(Path.of(System.getProperty("user.home")));
    return variable("XDG_STATE_HOME")
        .orElse(home.resolve(".local/state"))
        .resolve("waybill")
        .resolve(name);
  }

  private static Optional<Path> variable(String name) {
    return Optional.ofNullable(System.getenv(name)).map(Path::of).filter(Path::isAbsolute);
  }
}
