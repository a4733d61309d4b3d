package io.waybill.ledger.db;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.waybill.job.payload.Content;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A ledger is migrated only if its version is lower, so each change needs a higher one. */
class MigrationsTest {
  private static final Path FOLDER = Path.of("src/main/resources/io/waybill/ledger/migrations");
  private static final int REPEATABLE = 0;

  /** A row for each released version: the digests of its numbered and its repeatable files. */
  @ParameterizedTest
  @CsvSource({"9, d26ce0b574a5e321, 513a07cda4c6ab0e"})
  void releasedVersionNeverChanges(int version, String numbered, String repeatable)
      throws IOException {
    assertThat(digest(number -> number != REPEATABLE && number <= version))
        .as("V1 to V%d are released; put your change in a new numbered file", version)
        .isEqualTo(numbered);
    if (Schema.VERSION <= version) {
      assertThat(digest(number -> number == REPEATABLE))
          .as(
              "the R__ files have changed, and no ledger of version %d would get the change;"
                  + " add a numbered file, even an empty one, and raise Schema.VERSION",
              version)
          .isEqualTo(repeatable);
    }
  }

  @Test
  void numberedFilesRunFromOneToTheSchemasVersion() throws IOException {
    assertThat(files(number -> number != REPEATABLE).stream().map(MigrationsTest::number).sorted())
        .containsExactlyElementsOf(IntStream.rangeClosed(1, Schema.VERSION).boxed().toList());
  }

  /** Of names too, since they give the order and say whether a migration is incompatible. */
  private static String digest(IntPredicate wanted) throws IOException {
    var all = new StringBuilder();
    for (Path file : files(wanted)) {
      all.append(file.getFileName()).append('\n');
      Files.readAllLines(file).forEach(line -> all.append(line).append('\n'));
    }
    return HexFormat.of().formatHex(Content.digest(all.toString().getBytes(UTF_8)), 0, 8);
  }

  private static List<Path> files(IntPredicate wanted) throws IOException {
    try (Stream<Path> files = Files.list(FOLDER)) {
      return files.filter(file -> wanted.test(number(file))).sorted().toList();
    }
  }

  private static int number(Path file) {
    String name = file.getFileName().toString();
    return name.startsWith("R__")
        ? REPEATABLE
        : Integer.parseInt(name.substring(1, name.indexOf("__")));
  }
}
