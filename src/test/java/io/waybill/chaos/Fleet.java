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

/** The worker processes. One that dies by itself is counted and replaced, as by a supervisor. */
final class Fleet implements AutoCloseable {
  static final int SIZE = 2;

  private final Jar jar;
  private final Path folder;
  private final List<Child> workers = new ArrayList<>();
  private final Timer supervisor = new Timer("supervisor", true);
  private int crashes;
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

  synchronized Child start() {
    if (closed) {
      throw new IllegalStateException("the run is over");
    }
    Child worker = jar.start("run", "--routes", folder.toString());
    workers.add(worker);
    return worker;
  }

  synchronized void fill() {
    while (workers.size() < SIZE) {
      start();
    }
  }

  synchronized List<Child> workers() {
    return List.copyOf(workers);
  }

  synchronized int crashes() {
    return crashes;
  }

  synchronized void kill(Child worker) {
    worker.kill();
    retire(worker);
  }

  synchronized void stop(Child worker) {
    worker.stop();
    retire(worker);
  }

  void stopAll() {
    workers().forEach(this::stop);
  }

  private synchronized void replaceCrashed() {
    for (Child worker : workers()) {
      if (!worker.alive()) {
        crashes++;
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
