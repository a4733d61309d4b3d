package io.waybill.example;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What can be checked of the manual without running it. */
class ManualTest {
  private static final Path README = Path.of("README.md");

  @Test
  void everyRelativeLinkLeadsToAFileAndAHeading() throws IOException {
    List<Path> pages = new ArrayList<>(files("docs", ".*\\.md"));
    pages.addAll(List.of(README, Path.of("CHANGELOG.md")));
    List<String> broken = new ArrayList<>();
    for (Path page : pages) {
      for (String link : links(page)) {
        String[] parts = link.split("#", 2);
        Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
        if (!Files.exists(target) || (parts.length == 2 && !anchors(target).contains(parts[1]))) {
          broken.add(page + ": " + link);
        }
      }
    }
    assertThat(broken).isEmpty();
  }

  @Test
  void readmeListsEveryPage() throws IOException {
    String table = Files.readString(README).split("## Manual", 2)[1];

    assertThat(files("docs", ".*\\.md"))
        .filteredOn(page -> !table.contains("](" + page + ")"))
        .isEmpty();
  }

  /** {@code waybill demo} names a job after each page, and refuses two files with one name. */
  @Test
  void noTwoPagesHaveOneName() throws IOException {
    assertThat(files("docs", ".*\\.md")).map(Path::getFileName).doesNotHaveDuplicates();
  }

  @Test
  void codeInARecipeIsThatOfAShippedExample() throws IOException {
    List<String> examples = new ArrayList<>();
    for (Path file : files("routes", ".*\\.(yaml|py|java)")) {
      examples.add(unindented(Files.readString(file)));
    }
    List<Path> pages = new ArrayList<>(files("docs/recipes", ".*\\.md"));
    pages.add(Path.of("docs/start/route-or-function.md"));
    for (Path page : pages) {
      assertThat(groups("(?ms)^```(?:yaml|python|java)\n(.*?)^```", Files.readString(page)))
          .as("code in %s that no example has", page)
          .filteredOn(code -> examples.stream().noneMatch(all -> all.contains(unindented(code))))
          .isEmpty();
    }
  }

  private static List<String> links(Path page) throws IOException {
    return groups("\\]\\((?!\\w+:)([^)\\s]+)\\)", prose(page).replaceAll("`[^`\n]*`", ""));
  }

  /** As GitHub makes them. */
  private static Set<String> anchors(Path page) throws IOException {
    Set<String> anchors = new HashSet<>();
    for (String heading : groups("(?m)^#+ (.*)", prose(page))) {
      String plain =
          heading
              .toLowerCase(Locale.ROOT)
              .replaceAll("\\]\\([^)]*\\)|[^\\p{L}\\p{N} _-]", "")
              .replace(' ', '-');
      String anchor = plain;
      for (int repeat = 1; !anchors.add(anchor); repeat++) {
        anchor = plain + "-" + repeat;
      }
    }
    return anchors;
  }

  private static String prose(Path page) throws IOException {
    return Files.readString(page).replaceAll("(?ms)^ *```.*?^ *```", "");
  }

  private static String unindented(String code) {
    return code.replaceAll("(?m)^ +", "");
  }

  private static List<String> groups(String regex, String text) {
    return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static List<Path> files(String folder, String names) throws IOException {
    try (Stream<Path> all = Files.walk(Path.of(folder))) {
      return all.filter(file -> file.toString().matches(names)).sorted().toList();
    }
  }
}
