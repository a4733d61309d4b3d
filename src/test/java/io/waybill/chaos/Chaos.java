package io.waybill.chaos;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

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
    var round = new ArrayList<>(only.isEmpty() ? List.of(Scenario.values()) : only);
    var random = new Random(seed);
    Instant start = Instant.now();
    Instant end = start.plus(Duration.ofMinutes(minutes));
    System.err.println("chaos: seed " + seed);
    try (var run = new Run(brief ? Pace.BRIEF : Pace.FULL, random.nextLong())) {
      for (int i = 0; minutes > 0 ? Instant.now().isBefore(end) : i < round.size(); i++) {
        if (i % round.size() == 0) {
          Collections.shuffle(round, random);
        }
        run.play(round.get(i % round.size()));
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
