package io.waybill.ops.inspect;

import io.waybill.ledger.reports.Listings;
import io.waybill.ledger.reports.Listings.Death;
import io.waybill.ledger.reports.Scope;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Dead jobs grouped by what their errors have in common, largest group first.
 *
 * @param examined how many dead jobs were read
 * @param complete false if there may be more dead jobs, or more groups, than these
 */
public record Causes(List<Group> groups, int examined, boolean complete) {
  private static final int MOST_JOBS = 10_000;
  private static final int MOST_GROUPS = 50;
  private static final int CHARACTERS = 240;

  /** An HTTP status, which tells causes apart, or else any word, with its inner punctuation. */
  private static final Pattern WORD =
      Pattern.compile(
          "((?i:HTTP|status(?: ?code)?):? [1-5]\\d\\d\\b)|\\w++(?:[-./]\\w++)*+",
          Pattern.UNICODE_CHARACTER_CLASS);

  /** {@code exampleId} and {@code exampleError} are those of the job that died last. */
  public record Group(
      String cause, int jobs, Instant lastAt, String exampleId, String exampleError) {}

  static Causes in(Listings listings, Scope scope) {
    List<Death> deaths = listings.latestDead(scope, MOST_JOBS, CHARACTERS);
    List<Group> groups =
        deaths.stream()
            .collect(Collectors.groupingBy(death -> of(death.id(), death.error())))
            .entrySet()
            .stream()
            .map(same -> group(same.getKey(), same.getValue()))
            .sorted(Comparator.comparing(Group::jobs).reversed().thenComparing(Group::cause))
            .toList();
    return new Causes(
        groups.stream().limit(MOST_GROUPS).toList(),
        deaths.size(),
        deaths.size() < MOST_JOBS && groups.size() <= MOST_GROUPS);
  }

  /** The start of the error's first line, with {@code *} for the job's id and words with digits. */
  public static String of(String id, String error) {
    String start =
        error.substring(
            0,
            error.offsetByCodePoints(
                0, Math.min(CHARACTERS, error.codePointCount(0, error.length()))));
    String line = start.strip().lines().findFirst().orElse("");
    // A short id such as "a" is also a word, or a part of many.
    String named = id.length() > 7 ? line.replace(id, "*") : line.replace("'" + id + "'", "'*'");
    return WORD.matcher(named)
        .replaceAll(
            word ->
                word.group(1) == null && word.group().chars().anyMatch(Character::isDigit)
                    ? "*"
                    : Matcher.quoteReplacement(word.group()));
  }

  private static Group group(String cause, List<Death> deaths) {
    Death last = deaths.stream().max(Comparator.comparing(Death::at)).orElseThrow();
    return new Group(cause, deaths.size(), last.at(), last.id(), last.error());
  }
}
