package io.waybill.chaos;

import io.waybill.support.Child;
import io.waybill.support.Jar;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The worker processes. One that dies by itself is counted and replaced, as by a supervisor. */
final class Fleet implements AutoCloseable {
  static final int SIZE = 2;

  /** The subfolder with a special worker's routes. */
  static final String SPECIAL = "special";

  private static final Pattern ADDRESS = Pattern.compile("the console at (\\S+)\\s");

  private final Jar jar;
  private final Path folder;
  private final List<Child> workers = new ArrayList<>();
  private final Map<Child, URI> addresses = new ConcurrentHashMap<>();
  private final Timer supervisor = new Timer("supervisor", true);
  private final List<Child.Exit> crashes = new ArrayList<>();
  private Deploy deploy = Deploy.ORIGINAL;
  private boolean closed;

  /** The routes are read from subfolders of {@code folder}, and each worker's log is left there. */
  Fleet(Jar jar, Path folder) {
    this.jar = jar;
    this.folder = folder;
    supervisor.schedule(
        new TimerTask() {
          @Override
          public void run() {
            replaceCrashed();
            noteAddresses();
          }
        },
        0,
        200);
  }

  synchronized Child start() {
    return start(jar.withEnv(Deploy.VARIABLE, deploy.name()), folder.resolve(deploy.name()));
  }

  synchronized Deploy deploy() {
    return deploy;
  }

  /** Workers and Python processes that start from now on have the other version. */
  synchronized void release() {
    deploy = deploy.other();
  }

  /** Where the workers serve HTTP, as far as they have said. */
  List<URI> addresses() {
    return addresses.values().stream().toList();
  }

  /** A worker that also consumes {@link Queue#SPECIAL}, which few faults need. */
  Child startSpecial() {
    Child worker = start(jar, folder.resolve(SPECIAL));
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

  private synchronized void noteAddresses() {
    for (Child worker : workers) {
      addresses.computeIfAbsent(
          worker,
          key ->
              ADDRESS
                  .matcher(worker.err())
                  .results()
                  .map(found -> URI.create(found.group(1)))
                  .findAny()
                  .orElse(null));
    }
  }

  private void retire(Child worker) {
    addresses.remove(worker);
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
