package io.waybill.app;

import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;

/** A person's wish to end a command. No thread is interrupted, so it can still tidy up. */
public final class Stop {
  private final CompletableFuture<Boolean> asked = new CompletableFuture<>();
  private final CompletableFuture<Boolean> hurried = new CompletableFuture<>();

  /** The first lets the work that has begun finish, and a second gives it up. */
  public void ask() {
    if (!asked.complete(true)) {
      hurried.complete(true);
    }
  }

  public void await() {
    asked.join();
  }

  public boolean isAsked() {
    return asked.isDone();
  }

  public boolean isHurried() {
    return hurried.isDone();
  }

  public void whenHurried(Runnable action) {
    var unused = hurried.thenRun(action);
  }

  public void check() {
    if (isAsked()) {
      throw new CancellationException();
    }
  }
}
