package io.waybill.chaos;

import io.waybill.support.Child;
import io.waybill.support.Jar;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Timer;
import java.util.TimerTask;
import java.util.stream.Stream;

/** The worker processes. One that dies by itself is counted and replaced, as by a supervisor. */
final class Fleet implements AutoCloseable {
  static final int SIZE = 2;

  /** The subfolder with a special worker's routes. */
  static final String SPECIAL = "special";

  private final Jar jar;
  private final Path folder;
  private final List<Child> workers = new ArrayList<>();
  private final Timer supervisor = new Timer("supervisor", true);
  private final List<Child.Exit> crashes = new ArrayList<>();
  private boolean closed;

  /** The routes are read from {@code folder}, and each worker's log is left there. */
  Fleet(Jar jar, Path folder) {
    this.jar = jar;
    this.folder = folder;
    supervisor.schedule(
        new TimerTask() {
          @Override
          public void run() {
            replaceCrashed();
          }
        },
        0,
        200);
  }

  Child start() {
    return start(jar, folder);
  }

  /** A worker that also consumes {@link Queue#SPECIAL} and serves HTTP, which few faults need. */
  Child startSpecial() {
    Child worker = start(jar.withEnv("WAYBILL_HTTP_PORT", "0"), folder.resolve(SPECIAL));
    Stream.concat(Queue.COMMON.stream(), Queue.SPECIAL.stream())
        .forEach(queue -> worker.awaitOutput("queue=" + queue + " is being consumed"));
    return worker;
  }

  private synchronized Child start(Jar configured, Path routes) {
    if (closed) {
      throw new IllegalStateException("the run is over");
    }
    Child worker = configured.start("run", "--routes", routes.toString());
    workers.add(worker);
    return worker;
  }

  synchronized void fill() {
    while (workers.size() < SIZE) {
      start();
    }
  }

  /** The oldest first. */
  synchronized List<Child> workers() {
    return List.copyOf(workers);
  }

  synchronized List<Child.Exit> crashes() {
    return List.copyOf(crashes);
  }

  synchronized void kill(Child worker) {
    worker.kill();
    retire(worker);
  }

  synchronized Child.Exit stop(Child worker) {
    Child.Exit exit = worker.stop();
    retire(worker);
    return exit;
  }

  void stopAll() {
    workers().forEach(this::stop);
  }

  private synchronized void replaceCrashed() {
    for (Child worker : workers()) {
      if (!worker.alive()) {
        crashes.add(worker.awaitExit());
        retire(worker);
        start();
      }
    }
  }

  private void retire(Child worker) {
    workers.remove(worker);
    try (worker) {
      Files.writeString(
          folder.resolve("worker-" + worker.pid() + ".log"), worker.out() + worker.err());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    supervisor.cancel();
    workers().forEach(this::kill);
  }
}
