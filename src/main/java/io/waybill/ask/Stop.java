package io.waybill.ask;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;

/** A person's wish to end a run. No thread is interrupted, so the run can still tidy up. */
public final class Stop {
  private final CompletableFuture<Boolean> asked = new CompletableFuture<>();
  private final CompletableFuture<Boolean> hurried = new CompletableFuture<>();

  /** The first lets the calls that are out finish, and a second gives them up. */
  public void ask() {
    if (!asked.complete(true)) {
      hurried.complete(true);
    }
  }

  public boolean isAsked() {
    return asked.isDone();
  }

  boolean isHurried() {
    return hurried.isDone();
  }

  void whenHurried(Runnable action) {
    var unused = hurried.thenRun(action);
  }

  void check() {
    if (isAsked()) {
      throw new CancellationException();
    }
  }
}
