package io.waybill.ops.causes;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import io.waybill.job.JobState;
import io.waybill.ledger.reports.Listings.JobSummary;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CausesTest {
  private static final List<String> WORDS =
      List.of(
          "Signed report final Invoice March copy of contract scan notes draft Übersicht budget plan memo minutes offer photo"
              .split(" "));

  private final List<JobSummary> dead = new ArrayList<>();
  private Random random = new Random(1);

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
  void numbersKeysAndFileNamesMakeNoCausesOfTheirOwn(int seed) {
    random = new Random(seed);
    die(100, n -> "file is " + (101 + random.nextInt(900)) + " MB, over the limit of 100 MB");
    die(100, n -> "Key (customer_id)=(" + n + ") is not present in table \"customers\"");
    die(100, n -> "cannot open " + path(seed) + ": no such file");

    assertThat(causes())
        .hasSize(3)
        .contains(
            entry("file is # MB, over the limit of # MB", 100),
            entry("Key (customer_id)=(#) is not present in table \"customers\"", 100));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4})
  void sameFilesWithAnotherErrorAreAnotherCause(int mostWords) {
    List<String> paths = IntStream.range(0, 100).mapToObj(n -> path(mostWords)).toList();
    die(100, n -> "cannot open " + paths.get(n) + ": no such file");
    die(60, n -> "cannot open " + paths.get(n) + ": permission denied");

    assertThat(causes())
        .containsOnly(
            entry("cannot open *: no such file", 100),
            entry("cannot open *: permission denied", 60));
  }

  @Test
  void stepOfVeryManyNumberedPartsIsOneNumber() {
    assertThat(Cause.of("no", "page" + "-1".repeat(50_000)).text())
        .isEqualTo(Cause.of("no", "page-1").text());
  }

  @Test
  void twoErrorsThatDifferInOneWordStayTwoHoweverOftenTheyCome() {
    die(50, n -> "the upstream connection was refused");
    die(40, n -> "the upstream connection was reset");

    assertThat(causes().values()).containsExactlyInAnyOrder(50, 40);
  }

  @Test
  void stepAndKindAndStatusTellCausesApart() {
    for (String step : List.of("extract", "classify")) {
      dead.add(job("IOException: stream closed", step));
    }
    dead.add(job("EOFException: stream closed", "extract"));
    for (int status : List.of(400, 404, 503)) {
      dead.add(job("service crm: HTTP " + status + ": no luck (request id req_8f3a)", null));
    }

    assertThat(causes().keySet())
        .containsExactlyInAnyOrder(
            "extract › IOException: stream closed",
            "classify › IOException: stream closed",
            "extract › EOFException: stream closed",
            "service crm: HTTP 400: no luck (request id #)",
            "service crm: HTTP 404: no luck (request id #)",
            "service crm: HTTP 503: no luck (request id #)");
  }

  @Test
  void functionsNumberedStepsAreOneStep() {
    IntStream.range(0, 12)
        .forEach(
            n ->
                dead.add(
                    job(
                        "StepFailed: turn-" + n + "; caused by OutOfStock: none left",
                        "turn-" + n)));

    assertThat(causes()).containsOnly(entry("turn-# › OutOfStock: none left", 12));
  }

  @Test
  void pythonTracebackGoesByWhatWasRaised() {
    String frames =
        "Traceback (most recent call last):\n  File \"app.py\", line 7, in run\n    work()\n";
    die(30, n -> frames + "KeyError: '" + WORDS.get(n % WORDS.size()) + "'");
    die(20, n -> frames + "ValueError: the date is in the future");
    die(10, n -> "service ocr: HTTP 500: " + frames + "ValueError: no pages\n");

    assertThat(causes())
        .containsOnly(
            entry("KeyError: '*'", 30),
            entry("ValueError: the date is in the future", 20),
            entry("service ocr: HTTP 500: ValueError: no pages", 10));
  }

  @Test
  void parentsCauseSaysNothingOfItsChild() {
    die(5, n -> "its child 'a-" + n + "' in parts is dead: secret " + WORDS.get(n));

    assertThat(causes()).containsOnly(entry("one of its children is dead", 5));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "Mailbox %s@example.com is unknown. | Mailbox * is unknown.",
        "no reply from https://example.com/users/%s | no reply from https:*",
        "邮箱%s@example.com已满 | 邮箱*已满",
        "第%2$d页是空白的 | 第#页是空白的",
        "page %2$d took 1.5s at 10.0.0.7 | page # took # at #"
      })
  void whatVariesIsLeftOut(String error, String cause) {
    die(10, n -> error.formatted(WORDS.get(n), 400 + n));

    assertThat(causes()).containsOnly(entry(cause, 10));
  }

  @Test
  void everyCauseChoosesJustTheJobsThatItCountsWhateverTheErrors() {
    List<String> pieces =
        List.of(
            "a",
            "b",
            "open",
            "file",
            ".",
            ":",
            "*",
            "#",
            " › ",
            "7",
            "页",
            "😀",
            "IOException",
            "OutOfStock",
            "HTTP",
            "404",
            "status",
            "\n",
            "'");
    for (int round = 0; round < 150; round++) {
      dead.clear();
      for (int n = 0; n < 40; n++) {
        String error =
            random
                .ints(random.nextInt(7), 0, pieces.size())
                .mapToObj(i -> pieces.get(i) + (random.nextInt(4) > 0 ? " " : ""))
                .collect(Collectors.joining());
        dead.add(job(error, random.nextInt(5) == 0 ? "s › 1" : null));
      }
      List<Deaths> chosen =
          causes().keySet().stream().map(cause -> Deaths.of(cause, null)).toList();

      assertThat(dead).allMatch(job -> chosen.stream().anyMatch(cause -> cause.test(job)));
    }
  }

  /** Each with its count, which must be that of the jobs that a replay of it would take. */
  private Map<String, Integer> causes() {
    List<Causes.Group> groups =
        Causes.of(dead.stream().map(Causes.Death::of).toList(), true).groups();
    for (Causes.Group group : groups) {
      assertThat(dead.stream().filter(Deaths.of(group.cause(), null)))
          .as(group.cause())
          .hasSize(group.jobs());
    }
    return groups.stream().collect(Collectors.toMap(Causes.Group::cause, Causes.Group::jobs));
  }

  private String path(int mostWords) {
    return "/srv/uploads/"
        + List.of("acme", "globex", "initech").get(random.nextInt(3))
        + "/"
        + random
            .ints(1 + random.nextInt(mostWords), 0, WORDS.size())
            .mapToObj(WORDS::get)
            .collect(Collectors.joining(" "))
        + (random.nextBoolean() ? " 2024" : "")
        + ".pdf";
  }

  private void die(int jobs, IntFunction<String> error) {
    IntStream.range(0, jobs).forEach(n -> dead.add(job(error.apply(n), null)));
  }

  private JobSummary job(String error, String step) {
    return new JobSummary(
        "job-" + dead.size(),
        JobState.DEAD,
        1,
        error,
        Instant.EPOCH,
        null,
        Instant.EPOCH,
        null,
        dead.size(),
        step,
        1);
  }
}
