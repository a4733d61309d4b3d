package io.waybill.chaos;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.TreeSet;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The program behind {@code bin/chaos}. */
@Command(
    name = "bin/chaos",
    description = "Injects faults into real workers and servers, and audits every job.",
    footer = "%nExits 0 if every promise held, and 1 if not.",
    sortOptions = false)
public final class Chaos implements Callable<Integer> {
  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Sets the order and timing of faults. Default: random.")
  private long seed = new Random().nextInt(1_000_000);

  @Option(
      names = "--minutes",
      paramLabel = "M",
      description = "Starts faults for this long. Default: each fault once.")
  private int minutes;

  @Option(
      names = "--only",
      paramLabel = "FAULT",
      split = ",",
      description = "Some of: ${COMPLETION-CANDIDATES}.")
  private List<Scenario> only = new ArrayList<>();

  @Option(names = "--brief", description = "Short faults and shortened waits, as in mvn verify.")
  private boolean brief;

  @ArgGroup(exclusive = false, heading = "%nUnder a heavy load, with brief faults:%n")
  private @Nullable Heavy heavy;

  private static final class Heavy {
    @Option(
        names = "--jobs",
        paramLabel = "N",
        required = true,
        description = "Submits at least this many jobs.")
    long jobs;

    @Option(
        names = "--faults",
        paramLabel = "N",
        description = "Plays this many faults meanwhile. Default: 100.")
    int faults = 100;

    @Option(
        names = "--rate",
        paramLabel = "N",
        description = "Jobs a second during a fault. Default: 400.")
    int rate = 400;
  }

  @Spec private CommandSpec spec;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Shows this.")
  boolean help;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new Chaos()).execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    System.err.println("chaos: seed " + seed);
    var random = new Random(seed);
    return heavy == null ? lightly(random) : underLoad(heavy, random);
  }

  private int underLoad(Heavy wanted, Random random) throws Exception {
    if (wanted.jobs < 1 || wanted.faults < 1 || wanted.rate < 1 || minutes > 0) {
      throw new ParameterException(
          spec.commandLine(),
          "--jobs, --faults and --rate must be positive, and take no --minutes");
    } else if (!Scenario.UNDER_LOAD.containsAll(only)) {
      throw new ParameterException(
          spec.commandLine(),
          "under load, --only takes some of " + new TreeSet<>(Scenario.UNDER_LOAD));
    }
    try (var soak = new Soak(wanted.jobs, wanted.faults, wanted.rate, random.nextLong())) {
      return soak.run(rounds(only.isEmpty() ? Scenario.UNDER_LOAD : only, random)) ? 0 : 1;
    }
  }

  /** The faults without end, each round in another order. */
  private static Iterator<Scenario> rounds(List<Scenario> faults, Random random) {
    return Stream.generate(
            () -> {
              var round = new ArrayList<>(faults);
              Collections.shuffle(round, random);
              return round;
            })
        .flatMap(List::stream)
        .iterator();
  }

  private static List<Scenario> allThatMayRun() {
    var all = new ArrayList<>(List.of(Scenario.values()));
    if (!System.getProperty("user.name").equals("root")) {
      all.removeIf(Scenario::needsRoot);
      System.err.println("chaos: the full disks are left out, since only root may mount one");
    }
    return all;
  }

  private int lightly(Random random) throws IOException, InterruptedException {
    List<Scenario> faults = only.isEmpty() ? allThatMayRun() : only;
    Instant start = Instant.now();
    Instant end = start.plus(Duration.ofMinutes(minutes));
    try (var run = new Run(brief ? Pace.BRIEF : Pace.FULL, random.nextLong())) {
      Iterator<Scenario> schedule = rounds(faults, random);
      for (int i = 0; minutes > 0 ? Instant.now().isBefore(end) : i < faults.size(); i++) {
        run.play(schedule.next());
      }
      List<Outcome> outcomes = run.finish();
      System.out.printf(
          "Seed %d, %d minutes, %s%n%n%s%n",
          seed,
          Duration.between(start, Instant.now()).toMinutes(),
          run.versions(),
          Report.of(outcomes));
      return outcomes.stream().allMatch(Outcome::passed) ? 0 : 1;
    }
  }
}
